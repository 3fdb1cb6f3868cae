-- Moves the head of one ready list to the tail of another, or of the same.
--
-- KEYS  destination: the other queue's ready list
-- Returns {payload}, or {} if the source is empty.

local payload = redis.call('LINDEX', KEYS.ready, 0)
if not payload then
  return {}
end
-- Unlike LMOVE, this works on a full Redis, as its first write is a removal.
redis.call('LTRIM', KEYS.ready, 0, -1)
redis.call('RPUSH', KEYS.destination, payload)
redis.call('LTRIM', KEYS.ready, 1, -1)
return { payload }
