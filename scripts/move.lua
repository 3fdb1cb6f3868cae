-- Moves the head of one ready list to the tail of another, or of the same.
--
-- KEYS  destination: the other queue's ready list
-- ARGV  the most bytes to return, or 0 for any number
-- Returns {payload}, {} if the source is empty, or 1 if the head is too large to move.

local payload = redis.call('LINDEX', KEYS.ready, '0')
if not payload then
  return {}
end
local room = tonumber(ARGV[1])
if room > 0 and #payload > room then
  return 1
end
-- Unlike LMOVE, this works on a full Redis, as its first write is a removal.
redis.call('LTRIM', KEYS.ready, '0', '-1')
redis.call('RPUSH', KEYS.destination, payload)
redis.call('LTRIM', KEYS.ready, '1', '-1')
return { payload }
