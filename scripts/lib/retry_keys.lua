-- The keys of items that wait for a retry or a snooze. retryKeys is a hash from ID to
-- key, and retryIndex scores those IDs by a digest of the key, since a key can have
-- many holders. A record counts only while its retry exists, since either may be evicted.
--#include clock
--#include key_digest

local MAX_HOLDERS = 500

-- Also checks both keys' types.
local function anyRetryKeys()
  return redis.call('ZCARD', KEYS.retryIndex) > 0 and redis.call('HLEN', KEYS.retryKeys) > 0
end

local function bindRetryKey(id, key)
  redis.call('HSET', KEYS.retryKeys, id, key)
  redis.call('ZADD', KEYS.retryIndex, keyDigest(key), id)
end

local function unbindRetryKeys(ids)
  if #ids > 0 and redis.call('ZREM', KEYS.retryIndex, unpack(ids)) > 0 then
    redis.call('HDEL', KEYS.retryKeys, unpack(ids))
  end
end

-- Returns the retries that hold a key as {id, due}, the first due first, and the IDs
-- of stale records. It reads one more than MAX_HOLDERS records at most.
local function retriesHolding(key)
  local digest, holders, stale = keyDigest(key), {}, {}
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS.retryIndex, digest, digest, 'LIMIT', '0', MAX_HOLDERS + 1)) do
    local due = redis.call('ZSCORE', KEYS.retries, id)
    if not due then
      stale[#stale + 1] = id
    elseif redis.call('HGET', KEYS.retryKeys, id) == key then
      holders[#holders + 1] = { id = id, due = due }
    end
  end
  table.sort(holders, function(a, b) return scoreValue(a.due) < scoreValue(b.due) end)
  return holders, stale
end
