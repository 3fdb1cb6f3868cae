-- Removes one pending item, for scripts that are too rare to share or wait for a scan.
--#include offer_keys
--#include unlist

local function removeItem(item)
  local plan = newPlan(true)
  planRemoval(plan, item.entry)
  unlistPlanned(plan, { item.entry }, 0)
  unbindTags({ item.tag })
end
