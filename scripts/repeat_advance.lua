-- Adds the next occurrence of each repeat whose time and schedule are still those
-- that the caller read. It stops early after a mebibyte of payloads.
--
-- ARGV  the channel, then five for each repeat: its name, its schedule, the time
--       of its latest occurrence, and the time and the tag of the next
-- Returns the number of repeats handled.
--#include insert
--#include repeats

checkTypes()
checkRepeatTypes()
redis.call('ZCARD', KEYS.timeout)

local handled, bytes = 0, 0
for i = 2, #ARGV, 5 do
  local name, schedule, last, due, tag = unpack(ARGV, i, i + 4)
  local current = latestTime(name)
  local entry = current and scoreValue(current) == scoreValue(last) and scheduleOf(name) == schedule and latestEntry(name)
  if entry then
    entry = tag .. string.sub(entry, #tag + 1)
    recordRepeat(name, schedule, entry, due)
    insert(entry, due, '')
    bytes = bytes + #entry
  end
  handled = handled + 1
  if bytes >= 1048576 then
    break
  end
end
announceInserted(ARGV[1])
return handled
