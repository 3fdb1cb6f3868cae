-- Keeps payloads that a consumer has popped, and cannot use, as dead letters.
--
-- ARGV  the caller's clock, then three for each: a new ID, the payload and the error
-- Returns 1.
--#include clock
--#include work

local now = decimal(math.floor(microsNow() / 1000))
redis.call('ZCARD', KEYS.dead)
beginWrites()
for i = 2, #ARGV, 3 do
  local id = ARGV[i]
  redis.call('HSET', KEYS.items, id, ARGV[i + 1], id .. ':failures', '1', id .. ':error', ARGV[i + 2])
  redis.call('ZADD', KEYS.dead, now, id)
end
return 1
