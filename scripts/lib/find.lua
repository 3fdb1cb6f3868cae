-- Finds a pending item by its due time and tag.
--#include cost
--#include entry
--#include rank

-- Few items share a millisecond, so the one sought is usually among the first.
local function findByID(due, tag)
  local ties, entry = redis.call('ZRANGEBYSCORE', KEYS.timeout, due, due, 'LIMIT', '0', '3'), nil
  for i = #ties, 1, -1 do
    spendOnBytes(#ties[i])
    entry = sub(ties[i], 1, #tag) == tag and ties[i] or entry
  end
  if not entry and #ties == 3 then
    local _, tied, bytes = rankAfter(due, tag)
    spendOnBytes(bytes)
    entry = tied
  end
  return entry and tagSize(entry) == #tag and sub(entry, 1, #tag) == tag and { entry = entry, due = due, tag = tag } or nil
end
