-- The routine care of the key index: it renews the expiry, migrates version 1 and sweeps,
-- each a bounded step at a time.
--#include key_upkeep

local MIGRATED_AT_ONCE = 1000

local function migrateKeys()
  local scored, holders = redis.call('ZRANGE', KEYS.keyOld, '0', MIGRATED_AT_ONCE - 1, 'WITHSCORES'), {}
  for i = 1, #scored, 2 do
    local tag, n = scored[i], #holders
    local key = keyOf(tag)
    if key and redis.call('HGET', KEYS.keyIndex, 'k' .. key) == tag then
      holders[n + 1], holders[n + 2] = 'k' .. key, packHolder(tag, scored[i + 1], scoreValue(scored[i + 1]))
    elseif key and not redis.call('HGET', KEYS.keyIndex, 'd' .. tag) and not findByID(scored[i + 1], tag) then
      redis.call('HDEL', KEYS.keyIndex, 't' .. tag) -- the key has passed to a newer item
    end
  end
  if #holders > 0 then
    redis.call('HSET', KEYS.keyIndex, unpack(holders))
  end
  if #scored > 0 then
    redis.call('ZREMRANGEBYRANK', KEYS.keyOld, '0', #scored / 2 - 1)
  end
end

local function tidyKeys()
  if redis.call('HLEN', KEYS.keyIndex) == 0 then
    return
  elseif redis.call('ZCARD', KEYS.timeout) == 0 then
    return dropIndex()
  end
  redis.call('HDEL', KEYS.keyIndex, '') -- a removal first, so that a full Redis allows the rest
  coverDue(microsNow() / 1000)
  migrateKeys()
  if not dropStaleKeys(0) then
    sweepKeys(2 * SURE_CHECKS, SURE_CHECKS)
  end
end
