--#include offer_keys

-- Is pendingHolding for a script that only reads. It writes only if it must be asked again.
local function readHolders(key, limit)
  local items, stale, again = pendingHolding(key, limit, {})
  if again then
    unbindTags(stale)
  end
  return items, again
end
