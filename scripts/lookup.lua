-- Reads one pending item.
--
-- KEYS  1 timeout set, 2 order list, 3 and 4 the index of offer keys
-- ARGV  a target, as in lib/offer_keys.lua
-- Returns {due time, entry, offer key or ''}, or {} if it is not pending.
--#include offer_keys

local item = findTarget(ARGV[1], ARGV[2])
if not item then
  return {}
end
return { item.due, item.entry, keyOf(item.tag) or '' }
