-- Adds pending entries that were made elsewhere.
--#include edit

local earliest

-- Returns false if the entry is pending already, or another holds its key.
local function insert(entry, due, key)
  if redis.call('ZSCORE', KEYS.timeout, entry) or key ~= '' and findByKey(key) then
    return false
  end
  redis.call('ZADD', KEYS.timeout, due, entry)
  redis.call('RPUSH', KEYS.order, entry)
  if key ~= '' then
    bindKey(key, tagOf(entry), due)
  end
  if not earliest or tonumber(due) < tonumber(earliest) then
    earliest = due
  end
  return true
end

local function announceInserted(channel)
  if earliest then
    announce(channel, earliest)
  end
end
