-- Looks through one page of the timeout set for a payload.
--
-- ARGV  the cursor's score or '', the cursor's entry, the payload
-- Returns {1, score, entry} for a match, {0, score, entry} with the next cursor,
-- or {} at the end of the set.
--#include entry
--#include range
--#include rank

local from = resumeRank(ARGV[1], ARGV[2])
local page = readRange(ranked, from, from + 2000)
for i, entry in ipairs(page) do
  local found = holds(entry, ARGV[3])
  if found or i == #page then
    return { found and 1 or 0, redis.call('ZSCORE', KEYS.timeout, entry), entry }
  end
end
return {}
