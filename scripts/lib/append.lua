-- What the short scripts for offers share.
--#include when

-- Stores so many offers, unless one is due after latest. ARGV has the channel in second
-- place, and then each offer's due time, as in lib/when.lua, and entry. Those due times
-- become decimals, and are returned as numbers.
local function appendOffers(count, listed, latest)
  local entries, dueTimes, first = { '' }, { 0 }, 1
  for i = 1, count do
    ARGV[2 * i + 1], dueTimes[i] = dueTime(ARGV[2 * i + 1])
    entries[i] = ARGV[2 * i + 2]
    if latest and dueTimes[i] > latest then
      return nil
    elseif dueTimes[i] < dueTimes[first] then
      first = i
    end
  end
  -- As the first write, ZADD makes a full Redis refuse the whole call.
  redis.call('ZADD', KEYS.timeout, unpack(ARGV, 3, 2 * count + 2))
  -- Undoing is cheaper than checking the list's type before every offer.
  if listed and type(redis.pcall('RPUSH', KEYS.order, unpack(entries))) ~= 'number' then
    redis.call('ZREM', KEYS.timeout, unpack(entries))
    return nil
  end
  if redis.call('ZRANK', KEYS.timeout, entries[first]) < count then
--#include announce
    announce(ARGV[2], ARGV[2 * first + 1])
  end
  return dueTimes
end
