-- Stores pending items that have no offer keys.
--
-- ARGV  the caller's clock, the channel, then two for each item: its due time, as
--       in lib/when.lua, and its entry
-- Returns each item's due time.
--#include announce
--#include order_list
--#include when

redis.call('LLEN', KEYS.order)

-- ARGV becomes ZADD's arguments, in place.
local entries, results = {}, {}
local earliest, earliestNumber, due, dueNumber = nil, math.huge, nil, nil
for i = 1, #ARGV / 2 - 1 do
  ARGV[2 * i + 1] = dueTime(ARGV[2 * i + 1])
  if ARGV[2 * i + 1] ~= due then
    due = ARGV[2 * i + 1]
    dueNumber = tonumber(due)
    if dueNumber < earliestNumber then
      earliest, earliestNumber = due, dueNumber
    end
  end
  entries[i], results[i] = ARGV[2 * i + 2], dueNumber
end

-- As the first write, ZADD makes a full Redis refuse the whole call.
redis.call('ZADD', KEYS.timeout, unpack(ARGV, 3))
appendEntries(orderSetting(), entries)
announce(ARGV[2], earliest)
return results
