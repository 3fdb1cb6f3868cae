-- What a sort costs for each pending item, in comparisons.
local SORT_COST = 40

-- Whether removals have searched as much as a sort would cost. Transfer never sorts
-- a short list.
local function removalsWantASort(pending)
  local searched = pending > 10000 and redis.pcall('HGET', KEYS.removals, 'searched')
  return type(searched) == 'string' and tonumber(searched) > SORT_COST * pending
end
