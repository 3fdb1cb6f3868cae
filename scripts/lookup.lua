-- Reads one pending item.
--
-- ARGV  a target, as in lib/offer_keys.lua
-- Returns {due time, entry, offer key or ''}, or {} if it is not pending.
--#include offer_keys

local item = findTarget(ARGV[1], ARGV[2])
if not item then
  return {}
end
return { item.due, item.entry, keyOf(item.tag) or '' }
