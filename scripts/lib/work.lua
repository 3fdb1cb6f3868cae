-- Items that workers have taken from the ready list. The hash of items
-- holds three fields for each: ID is its payload, and once it has
-- failed, ID:failures counts how often and ID:error says why.

-- An item's first lease is its ID, which holds that claim's token. A later one is
-- its ID, a space and the new token.
local function idOf(member)
  return string.sub(member, 1, (string.find(member, ' ', 1, true) or 0) - 1)
end

local function failuresOf(id)
  return tonumber(redis.call('HGET', KEYS.items, id .. ':failures') or '0')
end

local function forget(id)
  redis.call('HDEL', KEYS.items, id, id .. ':failures', id .. ':error')
end

-- Returns the item to the ready list, and its size, or nil if it was evicted.
local function requeue(id)
  local payload = redis.call('HGET', KEYS.items, id)
  if payload then
    redis.call('RPUSH', KEYS.ready, payload)
  end
  forget(id)
  return payload and #payload or nil
end

-- Checks the hash's type. As a removal, it also lets a script go on when Redis
-- is full, which workers must: they are what frees memory.
local function beginWrites()
  redis.call('HDEL', KEYS.items, '')
end
