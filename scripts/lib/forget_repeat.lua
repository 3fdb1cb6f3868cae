-- Ends a repeat.
--#include busy_repeats
--#include entry
--#include followed

-- Returns whether there was one.
local function forgetRepeat(name)
  local last = redis.call('HGET', KEYS.busy, 'n' .. name)
  if last then
    redis.call('HDEL', KEYS.busy, 'n' .. name, payloadField(payloadOf(last)))
  end
  unfollowOccurrences(name)
  return redis.call('ZREM', KEYS.repeatsDue, name) + redis.call('HDEL', KEYS.repeats, 's' .. name, 'e' .. name) > 0
end
