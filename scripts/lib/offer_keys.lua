-- The index of offer keys. keyIndex is a hash from 'k'..key to tag and from
-- 't'..tag to key, and keyDue scores those tags by due time.
-- Java knows nothing of it, so a key counts only while its entry exists.
--#include clock
--#include entry
--#include rank

local function checkIndexTypes()
  redis.call('HLEN', KEYS.keyIndex)
  redis.call('ZCARD', KEYS.keyDue)
end

local function keyOf(tag)
  return redis.call('HGET', KEYS.keyIndex, 't' .. tag)
end

local function bindKey(key, tag, due)
  redis.call('HSET', KEYS.keyIndex, 'k' .. key, tag, 't' .. tag, key)
  redis.call('ZADD', KEYS.keyDue, due, tag)
end

local function unbindTag(tag)
  local key = keyOf(tag)
  redis.call('ZREM', KEYS.keyDue, tag)
  if key then
    redis.call('HDEL', KEYS.keyIndex, 't' .. tag)
    -- The key may have passed to a newer item.
    if redis.call('HGET', KEYS.keyIndex, 'k' .. key) == tag then
      redis.call('HDEL', KEYS.keyIndex, 'k' .. key)
    end
  end
end

local function findByID(due, tag)
  local rank, tied = rankAfter(due, tag)
  local entry = tied and ranked(rank, rank)[1]
  if entry and tagOf(entry) == tag then
    return { entry = entry, rank = rank, due = due, tag = tag }
  end
  return nil
end

local function findByKey(key)
  local tag = redis.call('HGET', KEYS.keyIndex, 'k' .. key)
  local due = tag and redis.call('ZSCORE', KEYS.keyDue, tag)
  return due and findByID(due, tag) or nil
end

-- A target is two arguments: a due time and a tag, or '' and an offer key.
local function findTarget(due, name)
  if due == '' then
    return findByKey(name)
  end
  return findByID(due, name)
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

-- Drops up to limit keys whose items have left: all that were due before the
-- head, and among a few picked at random, any with no entry at its due time.
local function tidyKeys(limit)
  if redis.call('ZCARD', KEYS.keyDue) == 0 then
    return
  end
  followExpiry()
  local head = headScore()
  local bound = head and '(' .. head or '+inf'
  for _, tag in ipairs(redis.call('ZRANGEBYSCORE', KEYS.keyDue, '-inf', bound, 'LIMIT', 0, limit)) do
    unbindTag(tag)
  end
  local sample = redis.call('ZRANDMEMBER', KEYS.keyDue, 4, 'WITHSCORES') or {}
  for i = 1, #sample, 2 do
    if redis.call('ZCOUNT', KEYS.timeout, sample[i + 1], sample[i + 1]) == 0 then
      unbindTag(sample[i])
    end
  end
end
