-- Stores pending items that have no offer keys. This is the short form of edit.lua, and
-- leaves to that a queue whose order list is off, if Java or a key function uses it.
--
-- ARGV  the caller's clock, the channel, then two for each item: its due time, as
--       in lib/when.lua, and its entry
-- Returns the item's due time, or a list of them for several; or nil if it did nothing.
--#include append

local listed = redis.pcall('GET', KEYS.orderSetting) ~= 'off'
if not listed and (redis.call('LLEN', KEYS.order) > 0 or redis.pcall('HGET', KEYS.keyIndex, 'scan')) then
  return nil
end
local dueTimes = appendOffers(#ARGV / 2 - 1, listed)
return dueTimes and not dueTimes[2] and dueTimes[1] or dueTimes
