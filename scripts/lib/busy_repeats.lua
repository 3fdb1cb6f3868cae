-- Follows the last occurrence of each repeat that skips while that one is busy. A ready
-- item is a bare payload, so that is how a claim recognizes it. busy is a hash from
-- 'n'..name to the occurrence's entry, and from 'p'..its payload's digest to the ID that
-- a worker gave it, or ''.

local function payloadField(payload)
  return 'p' .. redis.sha1hex(payload)
end

-- Takes the items of a claim as {ID, payload, ...}.
local function followOccurrences(items)
  if redis.pcall('HLEN', KEYS.busy) == 0 then
    return
  end
  for i = 1, #items, 2 do
    local field = payloadField(items[i + 1])
    local id = redis.pcall('HGET', KEYS.busy, field)
    if type(id) == 'string' and redis.call('HEXISTS', KEYS.items, id) == 0 then
      redis.call('HSET', KEYS.busy, field, items[i])
    end
  end
end
