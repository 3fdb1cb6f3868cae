-- Ends a repeat, and removes its occurrence if that is pending.
--
-- ARGV  the name
-- Returns 1, or 0 if there was no such repeat.
--#include remove_item
--#include forget_repeat
--#include insert
--#include occurrence
--#include repeats

local name = ARGV[1]

checkTypes()
checkRepeatTypes()

local item = findOccurrence(latestEntry(name))
local existed = forgetRepeat(name)
if item then
  removeItem(item)
end
return existed and 1 or 0
