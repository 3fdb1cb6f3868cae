-- Stores new pending entries, with one command for each key of Redis.
--#include announce
--#include key_upkeep
--#include order_list

-- Takes {due, entry, key or '', ...}, flat, with at least one entry; the set of tags that this
-- call is about to remove; and whether a key function gave every entry its key.
local function storeEntries(added, setting, channel, gone, allKeyed)
  local scored, entries, bindings, unkeyed = {}, {}, {}, {}
  local earliest, earliestNumber, lastDue = nil, math.huge, nil
  for i = 1, #added / 3 do
    local due, entry, key = added[3 * i - 2], added[3 * i - 1], added[3 * i]
    scored[2 * i - 1], scored[2 * i], entries[i] = due, entry, entry
    if key ~= '' then
      local n = #bindings
      bindings[n + 1], bindings[n + 2], bindings[n + 3] = key, sub(entry, 1, OWN_TAG_SIZE), due
    else
      local n = #unkeyed
      unkeyed[n + 1], unkeyed[n + 2] = sub(entry, 1, OWN_TAG_SIZE), due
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
  bindKeys(bindings, gone)
  noteUnkeyed(unkeyed, setting == 'off' or #bindings > 0)
  announce(channel, earliest)

  if wasEmpty and allKeyed and #unkeyed == 0 then
    redis.call('HSET', KEYS.keyIndex, 'scan', 'done')
  elseif #bindings > 0 then
    dropStaleKeys(#entries) -- where only Java transfers, nothing else does
  end
end
