-- Reads on in the log of lib/changes.lua. Each new ID is looked up in the same step, since
-- an item that is rescheduled often would be gone before a second call.
--
-- ARGV  the caller's clock; the position after the last change read, or '' to start at
--       the log's end; that change, or ''
-- Returns {now in microseconds, the head's due time or '', the ready list's length, the
-- transit list's, 1 if changes were trimmed unread, 1 if more follow, the next position,
-- the change before it or '', {old due time, old tag, new due time, new tag, entry or '',
-- key or '', ...}, {the ID of an item that went back to the ready list, ...}}.
--#include changes
--#include offer_keys
--#include range

local length, from, last = redis.call('LLEN', KEYS.changes), tonumber(ARGV[2]), ARGV[3]
local trimmed = false
if not from then
  from, last = length, redis.call('LINDEX', KEYS.changes, '-1') or ''
elseif from == 0 or redis.call('LINDEX', KEYS.changes, from - 1) ~= last then
  -- The log was empty, or has been trimmed, or has expired and begun again.
  from = from > 0 and (redis.call('LPOS', KEYS.changes, last) or -1) + 1 or 0
  trimmed = from == 0 and length >= CHANGES_KEPT
end

local moved, returned, bytes = {}, {}, 0
for _, change in ipairs(redis.call('LRANGE', KEYS.changes, from, from + 499)) do
  local _, tagsAfter, oldDue, due, size = string.find(change, '^(%S+) (%S+) (%d+) ')
  if tagsAfter then
    local tag = sub(change, tagsAfter + 1, tagsAfter + tonumber(size))
    local item, n = findByID(due, tag), #moved
    moved[n + 1], moved[n + 2], moved[n + 3], moved[n + 4] = oldDue, sub(change, tagsAfter + #tag + 1), due, tag
    moved[n + 5], moved[n + 6] = item and item.entry or '', item and unsharedKeyOf(tag) or ''
    bytes = bytes + #moved[n + 5]
  else
    returned[#returned + 1] = change
  end
  from, last = from + 1, change
  if bytes >= MIB then
    break
  end
end
return {
  microsNow(),
  headScore() or '',
  redis.call('LLEN', KEYS.ready),
  redis.call('LLEN', KEYS.transit),
  trimmed and 1 or 0,
  from < length and 1 or 0,
  from,
  last,
  moved,
  returned,
}
