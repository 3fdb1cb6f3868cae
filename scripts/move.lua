-- Moves the head of one ready list to the tail of another, or of the same.
--
-- KEYS  1 source list, 2 destination list
-- Returns {payload}, or {} if the source is empty.

redis.call('LLEN', KEYS[2])
-- Unlike LMOVE, this works on a full Redis, as its first write is a removal.
local payload = redis.call('LPOP', KEYS[1])
if not payload then
  return {}
end
redis.call('RPUSH', KEYS[2], payload)
return { payload }
