-- Adds pending entries that were made elsewhere, one at a time.
--#include announce
--#include read_holders
--#include order_list

local earliest, listSetting

local function checkTypes()
  redis.call('LLEN', KEYS.order)
  redis.call('LLEN', KEYS.sorting)
  checkIndexTypes()
end

local function isTaken(key)
  local holders, again
  repeat
    holders, again = readHolders(key, 1)
  until not again
  return #holders > 0
end

-- Returns false if the entry is pending already, or another holds its key.
local function insert(entry, due, key)
  if redis.call('ZSCORE', KEYS.timeout, entry) or key ~= '' and isTaken(key) then
    return false
  end
  listSetting = listSetting or orderSetting()
  redis.call('ZADD', KEYS.timeout, due, entry)
  appendEntries(listSetting, { entry })
  if key ~= '' then
    bindKeys({ key, tagOf(entry), due }, {})
  else
    noteUnkeyed({ sub(tagField(entry), 2), due }, listSetting == 'off')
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
