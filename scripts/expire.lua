-- Sets or clears the expiry of the pending items' keys.
--
-- KEYS  1 timeout set, 2 order list, 3 and 4 the index of offer keys
-- ARGV  the caller's clock; a time in milliseconds, '+' and a duration in
--       milliseconds, or '' for no expiry
-- Returns 1, or 0 if nothing is pending or there was no expiry to clear.
--#include clock

redis.call('ZCARD', KEYS[1])
redis.call('LLEN', KEYS[2])

local at = ARGV[2]
if at == '' then
  redis.call('PERSIST', KEYS[2])
  redis.call('PERSIST', KEYS[3])
  redis.call('PERSIST', KEYS[4])
  return redis.call('PERSIST', KEYS[1])
end
if string.sub(at, 1, 1) == '+' then
  at = decimal(math.ceil(microsNow() / 1000) + tonumber(string.sub(at, 2)))
end
redis.call('PEXPIREAT', KEYS[2], at)
redis.call('PEXPIREAT', KEYS[3], at)
redis.call('PEXPIREAT', KEYS[4], at)
return redis.call('PEXPIREAT', KEYS[1], at)
