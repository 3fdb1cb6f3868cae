-- Stores new pending entries, with one command for each key of Redis.
--#include announce
--#include offer_keys
--#include order_list

-- Takes {due, entry, key or '', ...}, flat, with at least one entry.
local function storeEntries(added, setting, channel)
  local scored, entries, bindings = {}, {}, {}
  local earliest, earliestNumber, lastDue = nil, math.huge, nil
  for i = 1, #added / 3 do
    local due, entry, key = added[3 * i - 2], added[3 * i - 1], added[3 * i]
    scored[2 * i - 1], scored[2 * i], entries[i] = due, entry, entry
    if key ~= '' then
      local n = #bindings
      bindings[n + 1], bindings[n + 2], bindings[n + 3] = key, sub(entry, 1, OWN_TAG_SIZE), due
    end
    if due ~= lastDue and tonumber(due) < earliestNumber then
      earliest, earliestNumber = due, tonumber(due)
    end
    lastDue = due
  end

  local wasEmpty = redis.call('ZCARD', KEYS.timeout) == 0
  -- As the first write, ZADD makes a full Redis refuse the whole call.
  redis.call('ZADD', KEYS.timeout, unpack(scored))
  appendEntries(setting, entries)
  if wasEmpty then
    dropIndex()
  end
  bindKeys(bindings)
  announce(channel, earliest)

  -- Where only Java transfers, nothing else tidies. Once in 16 offers is enough.
  if tonumber(ARGV[1]) % 16 < #entries then
    tidyKeys(32 + 2 * #entries)
  elseif #bindings > 0 then
    followExpiry()
  end
end

-- WAIT covers only its own connection's writes. So to confirm what an earlier call
-- stored, a call must write something, which it may at once undo.
local function writeNothing()
  redis.call('HDEL', KEYS.keyIndex, '') -- a removal first, so that a full Redis allows the rest
  redis.call('HSET', KEYS.keyIndex, '', '')
  redis.call('HDEL', KEYS.keyIndex, '')
end
