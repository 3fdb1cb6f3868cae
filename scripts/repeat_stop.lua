-- Ends a repeat, and removes its occurrence if that is pending.
--
-- ARGV  the name
-- Returns 1, or 0 if there was no such repeat.
--#include remove_item
--#include insert
--#include occurrence
--#include repeats

local name = ARGV[1]

checkTypes()
checkRepeatTypes()

local item = findOccurrence(latestEntry(name))
local existed = redis.call('ZREM', KEYS.repeatsDue, name) + redis.call('HDEL', KEYS.repeats, 's' .. name, 'e' .. name)
if item then
  removeItem(item)
end
return math.min(existed, 1)
