-- Ends a repeat, and removes its pending occurrences. Each removal may walk the order list,
-- so an occurrence that was rescheduled takes a call of its own, before the repeat ends.
--
-- ARGV  the name
-- Returns 1, or 0 if there was no such repeat, or 2 if it is to be called again.
--#include remove_item
--#include followed
--#include forget_repeat
--#include insert
--#include occurrence
--#include repeats

local name = ARGV[1]

checkTypes()
checkRepeatTypes()

local item = findOccurrence(latestEntry(name))
for due, tag in followedOf(name) do
  local other = not (item and item.tag == tag) and findByID(due, tag)
  if other then
    removeItem(other)
    return 2
  end
end

local existed = forgetRepeat(name)
if item then
  removeItem(item)
end
return existed and 1 or 0
