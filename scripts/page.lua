-- Reads one page of a sorted set. The cursor is an element and not a rank, so
-- removals between pages cannot make a scan skip anything.
--
-- KEYS  timeout: the timeout set, or any sorted set in its place
-- ARGV  the cursor's score or '', the cursor's member
-- Returns {member, score, ...}, empty at the end of the set.
--#include range
--#include rank

local from, page = resumeRank(ARGV[1], ARGV[2]), {}
for i, member in ipairs(readRange(ranked, from, from + 500)) do
  page[2 * i - 1], page[2 * i] = member, redis.call('ZSCORE', KEYS.timeout, member)
end
return page
