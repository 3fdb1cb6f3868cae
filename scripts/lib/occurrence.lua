-- Finds a repeat's occurrence among the pending items.
--#include find

-- The pending item that an entry is, or nil.
local function findOccurrence(entry)
  local due = entry and redis.call('ZSCORE', KEYS.timeout, entry)
  return due and findByID(due, tagOf(entry)) or nil
end
