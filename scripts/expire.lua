-- Sets or clears the expiry of the pending items' keys.
--
-- ARGV  the caller's clock; a time in milliseconds, '+' and a duration in
--       milliseconds, or '' for no expiry
-- Returns 1, or 0 if nothing is pending or there was no expiry to clear.
--#include key_expiry

redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.order)

local at, changed = ARGV[2], nil
if string.sub(at, 1, 1) == '+' then
  at = decimal(math.ceil(microsNow() / 1000) + tonumber(string.sub(at, 2)))
end
if at == '' then
  redis.call('PERSIST', KEYS.order)
  changed = redis.call('PERSIST', KEYS.timeout)
else
  redis.call('PEXPIREAT', KEYS.order, at)
  changed = redis.call('PEXPIREAT', KEYS.timeout, at)
end

-- The key index keeps its own, later expiry, since Java can clear this one unseen.
if redis.call('ZCARD', KEYS.timeout) == 0 then
  dropIndex()
elseif redis.call('HLEN', KEYS.keyIndex) > 0 then
  renewIndex(0)
end
return changed
