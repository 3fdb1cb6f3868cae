-- Removes pending items, in order. It may stop early, after costly removals.
--
-- ARGV  targets, as in lib/offer_keys.lua
-- Returns, for each target handled, 1 if it was pending and 0 if not.
--#include edit

checkTypes()

local results, cost = {}, 0
for i = 1, #ARGV, 2 do
  local item = findTarget(ARGV[i], ARGV[i + 1])
  results[#results + 1] = item and 1 or 0
  cost = cost + (item and removeItem(item) or 0)
  if cost >= MAX_COMPARISONS then
    break
  end
end
return results
