-- Finds the retries that hold a key.
--
-- ARGV  the key
-- Returns {ID, due time, ...}, the first due first.
--#include retry_keys

local rows = {}
for i, retry in ipairs((retriesHolding(ARGV[1]))) do
  rows[2 * i - 1], rows[2 * i] = retry.id, retry.due
end
return rows
