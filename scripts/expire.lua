-- Sets or clears the expiry of the pending items' keys.
--
-- ARGV  the caller's clock; a time in milliseconds, '+' and a duration in
--       milliseconds, or '' for no expiry
-- Returns 1, or 0 if nothing is pending or there was no expiry to clear.
--#include clock

redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.order)

local at = ARGV[2]
if at == '' then
  redis.call('PERSIST', KEYS.order)
  redis.call('PERSIST', KEYS.keyIndex)
  redis.call('PERSIST', KEYS.keyDue)
  return redis.call('PERSIST', KEYS.timeout)
end
if string.sub(at, 1, 1) == '+' then
  at = decimal(math.ceil(microsNow() / 1000) + tonumber(string.sub(at, 2)))
end
redis.call('PEXPIREAT', KEYS.order, at)
redis.call('PEXPIREAT', KEYS.keyIndex, at)
redis.call('PEXPIREAT', KEYS.keyDue, at)
return redis.call('PEXPIREAT', KEYS.timeout, at)
