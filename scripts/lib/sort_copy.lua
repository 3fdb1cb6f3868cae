-- The keys of a sort under way. See sort.lua.
--#include rank

local function dropSort()
  redis.call('UNLINK', KEYS.sorting, KEYS.sortLate, KEYS.sortState)
end

-- The rank from which on the timeout set has been copied, or nil if none of it has.
local function firstCopiedRank()
  local cursor = redis.call('HMGET', KEYS.sortState, 'score', 'entry')
  return cursor[1] and (rankAfter(cursor[1], cursor[2])) or nil
end
