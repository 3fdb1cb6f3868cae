-- Reads one page of the order list, from the tail towards the head, and finds orphans.
--
-- ARGV  the caller's clock; the position to stop before, or -1 for the tail;
--       '1' to set orphans aside
-- Returns {the lowest position read, orphans, {pending entry, ...}}.
--#include orphans

return { auditPage(tonumber(ARGV[2]), ARGV[3] == '1') }
