-- Finds pending items, and keeps the index of offer keys. keyIndex is a hash from
-- 'k'..key to tag and from 't'..tag to key, and keyDue scores those tags by due time.
-- Java knows nothing of it, so a key counts only while its entry exists.
--#include clock
--#include cost
--#include entry
--#include rank

local function checkIndexTypes()
  redis.call('HLEN', KEYS.keyIndex)
  redis.call('ZCARD', KEYS.keyDue)
end

local function keyOf(tag)
  return redis.call('HGET', KEYS.keyIndex, 't' .. tag)
end

-- Takes {key, tag, due, ...}, flat.
local function bindKeys(bindings)
  local fields, scored = {}, {}
  for i = 1, #bindings / 3 do
    local key, tag = bindings[3 * i - 2], bindings[3 * i - 1]
    fields[4 * i - 3], fields[4 * i - 2], fields[4 * i - 1], fields[4 * i] = 'k' .. key, tag, 't' .. tag, key
    scored[2 * i - 1], scored[2 * i] = bindings[3 * i], tag
  end
  if #scored > 0 then
    redis.call('HSET', KEYS.keyIndex, unpack(fields))
    redis.call('ZADD', KEYS.keyDue, unpack(scored))
  end
end

-- Takes up to 1,000 tags. Those that have no key are passed over.
local function unbindTags(tags)
  if #tags == 0 or redis.call('ZREM', KEYS.keyDue, unpack(tags)) == 0 then
    return
  end
  local stale, keyFields, owners = {}, {}, {}
  for i = 1, #tags do
    stale[i] = 't' .. tags[i]
  end
  for i, key in ipairs(redis.call('HMGET', KEYS.keyIndex, unpack(stale))) do
    if key then
      keyFields[#keyFields + 1], owners[#owners + 1] = 'k' .. key, tags[i]
    end
  end
  if #keyFields == 0 then
    return
  end
  for i, tag in ipairs(redis.call('HMGET', KEYS.keyIndex, unpack(keyFields))) do
    if tag == owners[i] then -- or else the key has passed to a newer item
      stale[#stale + 1] = keyFields[i]
    end
  end
  redis.call('HDEL', KEYS.keyIndex, unpack(stale))
end

-- Few items share a millisecond, so the one sought is usually among the first.
local function findByID(due, tag)
  local ties, entry = redis.call('ZRANGEBYSCORE', KEYS.timeout, due, due, 'LIMIT', '0', '3'), nil
  for i = #ties, 1, -1 do
    spendOnBytes(#ties[i])
    entry = sub(ties[i], 1, #tag) == tag and ties[i] or entry
  end
  if not entry and #ties == 3 then
    local _, tied, bytes = rankAfter(due, tag)
    spendOnBytes(bytes)
    entry = tied
  end
  return entry and tagSize(entry) == #tag and sub(entry, 1, #tag) == tag and { entry = entry, due = due, tag = tag } or nil
end

local function findByTag(tag)
  local due = tag and redis.call('ZSCORE', KEYS.keyDue, tag)
  return due and findByID(due, tag) or nil
end

local function findByKey(key)
  return findByTag((redis.call('HGET', KEYS.keyIndex, 'k' .. key)))
end

-- Java sets, clears and outlives the timeout set's expiry without the index's.
local function followExpiry()
  local ttl = redis.call('PTTL', KEYS.timeout)
  if ttl > 0 then
    redis.call('PEXPIRE', KEYS.keyIndex, decimal(ttl))
    redis.call('PEXPIRE', KEYS.keyDue, decimal(ttl))
  elseif ttl == -1 and redis.call('PTTL', KEYS.keyDue) ~= -1 then
    redis.call('PERSIST', KEYS.keyIndex)
    redis.call('PERSIST', KEYS.keyDue)
  end
end

local function dropIndex()
  redis.call('UNLINK', KEYS.keyIndex, KEYS.keyDue)
end

-- Drops up to limit keys whose items have left: all that were due before the
-- head, and among a few picked by the caller's clock, any with no entry at its due time.
local function tidyKeys(limit)
  local indexed = redis.call('ZCARD', KEYS.keyDue)
  if indexed == 0 then
    return
  end
  local head = headScore()
  if not head then
    checkIndexTypes()
    return dropIndex()
  end
  followExpiry()
  local from = tonumber(ARGV[1]) % indexed
  local sample = redis.call('ZRANGE', KEYS.keyDue, from, from + 3, 'WITHSCORES')
  local stale = redis.call('ZRANGEBYSCORE', KEYS.keyDue, '-inf', '(' .. head, 'LIMIT', 0, limit)
  for i = 1, #sample, 2 do
    if redis.call('ZCOUNT', KEYS.timeout, sample[i + 1], sample[i + 1]) == 0 then
      stale[#stale + 1] = sample[i]
    end
  end
  unbindTags(stale)
end
