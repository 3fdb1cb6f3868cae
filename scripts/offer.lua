-- Stores pending items that have no offer keys.
--
-- ARGV  the caller's clock, the channel, then two for each item: its due time, as
--       in lib/when.lua, and its entry
-- Returns each item's due time.
--#include announce
--#include when

redis.call('LLEN', KEYS.order)

-- ARGV becomes ZADD's arguments, in place.
local entries, results = {}, {}
local earliest, lastWhen, due, dueNumber
for i = 1, #ARGV / 2 - 1 do
  if ARGV[2 * i + 1] ~= lastWhen then
    lastWhen = ARGV[2 * i + 1]
    due = dueTime(lastWhen)
    dueNumber = tonumber(due)
    if not earliest or dueNumber < tonumber(earliest) then
      earliest = due
    end
  end
  ARGV[2 * i + 1], entries[i], results[i] = due, ARGV[2 * i + 2], dueNumber
end

-- As the first write, ZADD makes a full Redis refuse the whole call.
redis.call('ZADD', KEYS.timeout, unpack(ARGV, 3))
redis.call('RPUSH', KEYS.order, unpack(entries))
announce(ARGV[2], earliest)
return results
