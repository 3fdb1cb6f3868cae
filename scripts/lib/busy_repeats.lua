-- Follows the last occurrence of each repeat that skips while that one is busy. A ready
-- item is a bare payload, so that is how a claim recognizes it. busy is a hash from
-- 'n'..name to the occurrence's entry, and from 'p'..its payload's digest to the IDs that
-- workers gave items with that payload, which several repeats may share.

local function payloadField(payload)
  return 'p' .. redis.sha1hex(payload)
end

local MAX_FOLLOWED = 16

-- Returns those of a field's IDs that are in a handler or await a retry.
local function stillHeld(ids)
  local held = {}
  for id in string.gmatch(ids, '[^ ]+') do
    if redis.call('HGET', KEYS.items, id) and not redis.call('ZSCORE', KEYS.dead, id) then
      held[#held + 1] = id
    end
  end
  return held
end

-- Takes the items of a claim as {ID, payload, ...}.
local function followOccurrences(items)
  for i = 1, #items, 2 do
    local field = payloadField(items[i + 1])
    local ids = redis.pcall('HGET', KEYS.busy, field)
    local held = type(ids) == 'string' and stillHeld(ids)
    if held and #held < MAX_FOLLOWED then
      held[#held + 1] = items[i]
      redis.call('HSET', KEYS.busy, field, table.concat(held, ' '))
    end
  end
end
