-- Replaces a pending item by one with the same payload and key, a new tag and a
-- new due time. Changing a score in place would mislead a sort under way.
--
-- ARGV  a target (two arguments), the new due time, the new entry's tag, the channel
-- Returns 1, or 0 if the target is not pending.
--#include edit

checkTypes()

local old = findTarget(ARGV[1], ARGV[2])
if not old then
  return 0
end
local due, tag, key = ARGV[3], ARGV[4], keyOf(old.tag)
local entry = tag .. sub(old.entry, #old.tag + 1)

redis.call('ZADD', KEYS.timeout, due, entry)
redis.call('RPUSH', KEYS.order, entry)
removeItem(old)
if key then
  bindKey(key, tag, due)
end
announce(ARGV[5], due)
return 1
