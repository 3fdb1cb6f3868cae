-- Removes one pending item, for scripts that are too rare to wait for a shared walk.
--#include offer_keys
--#include unlist

local function removeItem(item)
  local plan = newPlan()
  planRemoval(plan, item.entry)
  unlistPlanned(plan, { item.entry }, 0)
  unbindTags({ item.tag })
end
