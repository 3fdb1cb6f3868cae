-- Counts a queue's items in every state, at one instant.
--
-- ARGV  the caller's clock
-- Returns the counts of lib/counts.lua.
--#include counts

return countItems()
