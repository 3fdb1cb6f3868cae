-- The end of the short scripts for offers.
--#include announce

-- Takes ZADD's arguments, their entries, and the index of one that is due first.
local function appendPending(scored, entries, first, listed, channel)
  -- As the first write, ZADD makes a full Redis refuse the whole call.
  redis.call('ZADD', KEYS.timeout, unpack(scored))
  -- Undoing is cheaper than checking the list's type before every offer.
  if listed and type(redis.pcall('RPUSH', KEYS.order, unpack(entries))) ~= 'number' then
    redis.call('ZREM', KEYS.timeout, unpack(entries))
    return false
  end
  if redis.call('ZRANK', KEYS.timeout, entries[first]) < #entries then
    announce(channel, scored[2 * first - 1])
  end
  return true
end
