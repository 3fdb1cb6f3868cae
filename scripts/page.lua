-- Reads one page of a sorted set. The cursor is an element and not a rank, so
-- removals between pages cannot make a scan skip anything.
--
-- KEYS  timeout: the timeout set, or any sorted set in its place
-- ARGV  the cursor's score or '', the cursor's member
-- Returns {member, score, ...}, empty at the end of the set.
--#include page

return pageAfter(ARGV[1], ARGV[2])
