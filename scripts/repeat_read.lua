-- Reads repeats by name. It stops early after a mebibyte of payloads.
--
-- ARGV  the names
-- Returns, for each name handled: its schedule, the entry and the time of its latest
-- occurrence, each or ''; and 1 if that occurrence is pending.
--#include repeats

local rows, bytes = {}, 0
for _, name in ipairs(ARGV) do
  local entry = latestEntry(name) or ''
  rows[#rows + 1] = scheduleOf(name) or ''
  rows[#rows + 1] = entry
  rows[#rows + 1] = latestTime(name) or ''
  rows[#rows + 1] = redis.call('ZSCORE', KEYS.timeout, entry) and 1 or 0
  bytes = bytes + #entry
  if bytes >= 1048576 then
    break
  end
end
return rows
