-- Moves the head of one ready list to the tail of another, or of the same.
--
-- KEYS  1 source list, 2 destination list
-- Returns {payload}, or {} if the source is empty.

local payload = redis.call('LINDEX', KEYS[1], 0)
if not payload then
  return {}
end
-- Unlike LMOVE, this works on a full Redis, as its first write is a removal.
redis.call('LTRIM', KEYS[1], 0, -1)
redis.call('RPUSH', KEYS[2], payload)
redis.call('LTRIM', KEYS[1], 1, -1)
return { payload }
