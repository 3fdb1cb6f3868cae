-- What a sort costs for each pending item, in comparisons.
local SORT_COST = 40
-- A list of up to this length is never sorted, and so keeps offer order.
local ORDERED_LIMIT = 10000

-- Whether removals have searched as much as a sort would cost.
local function removalsWantASort(pending)
  local searched = pending > ORDERED_LIMIT and redis.pcall('HGET', KEYS.removals, 'searched')
  return type(searched) == 'string' and tonumber(searched) > SORT_COST * pending
end
