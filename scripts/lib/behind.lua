-- Tells whether items may be pending that no key function has seen. See lib/arrivals.lua.
--#include entry

-- The field of the key index that every noted entry has, even a malformed one.
local function tagField(entry)
  return 't' .. sub(entry, 1, tagSize(entry) or OWN_TAG_SIZE)
end

-- Whether the order list's entry at an index is noted, or there is none.
local function isNoted(index)
  local entry = redis.call('LINDEX', KEYS.order, index)
  return not entry or redis.call('HGET', KEYS.keyIndex, tagField(entry)) ~= false
end

-- Takes the index's field 'scan'.
local function keysAreCurrent(scan)
  return scan == 'done' and redis.call('ZCARD', KEYS.keyUnread) == 0 and isNoted('-1')
end
