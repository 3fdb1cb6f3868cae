-- Stores pending items that have no offer keys. This is the short form of edit.lua, and
-- leaves to that a queue whose order list is off, if Java or a key function uses it.
--
-- ARGV  the caller's clock, the channel, then two for each item: its due time, as
--       in lib/when.lua, and its entry
-- Returns each item's due time, or nil if it did nothing.
--#include append
--#include when

local listed = redis.pcall('GET', KEYS.orderSetting) ~= 'off'
if not listed and (redis.call('LLEN', KEYS.order) > 0 or redis.pcall('HGET', KEYS.keyIndex, 'scan')) then
  return nil
end

local scored, entries, results, first = { '', '' }, { '' }, { 0 }, 1
for i = 1, #ARGV / 2 - 1 do
  scored[2 * i - 1], results[i] = dueTime(ARGV[2 * i + 1])
  scored[2 * i], entries[i] = ARGV[2 * i + 2], ARGV[2 * i + 2]
  if results[i] < results[first] then
    first = i
  end
end
return appendPending(scored, entries, first, listed, ARGV[2]) and results
