-- Creates, prolongs and drops the key index. Java can end a queue without a Go process
-- ever seeing that, so the index expires by itself, long after its last item falls due.
--#include clock
--#include eviction

local DAY_MS = 86400000

local function dropIndex()
  redis.call('UNLINK', KEYS.keyIndex, KEYS.keyDue, KEYS.keyShared, KEYS.keyUnread, KEYS.keyOld)
end

-- Gives the index's other keys the expiry of its hash.
local function shareExpiry()
  local ttl = redis.call('PTTL', KEYS.keyIndex)
  if ttl > 0 then
    ttl = decimal(ttl)
    redis.call('PEXPIRE', KEYS.keyDue, ttl)
    redis.call('PEXPIRE', KEYS.keyShared, ttl)
    redis.call('PEXPIRE', KEYS.keyUnread, ttl)
    redis.call('PEXPIRE', KEYS.keyOld, ttl)
  elseif ttl == -1 then
    redis.call('PERSIST', KEYS.keyDue)
    redis.call('PERSIST', KEYS.keyShared)
    redis.call('PERSIST', KEYS.keyUnread)
    redis.call('PERSIST', KEYS.keyOld)
  end
end

-- Version 1 kept due times in a sorted set at keyDue, and its scripts would take every key
-- of this version for free. A string in that place makes them fail instead.
local function replaceVersion1()
  local last = redis.pcall('ZRANGE', KEYS.keyDue, '-1', '-1', 'WITHSCORES')[2]
  if last then
    redis.call('RENAME', KEYS.keyDue, KEYS.keyOld)
  end
  redis.call('SET', KEYS.keyDue, '2')
  return last and scoreValue(last) or 0
end

-- Makes the index exist, and outlast its items and one more that falls due at a time.
local function renewIndex(due)
  local now, covered = (microsNow() or 0) / 1000, redis.call('HGET', KEYS.keyIndex, 'until')
  local latest = math.min(math.max(math.max(due, now) + DAY_MS, covered and scoreValue(covered) or replaceVersion1()), 2 ^ 53)
  redis.call('HSET', KEYS.keyIndex, 'until', decimal(latest))
  -- Cancels would miss after an eviction. The items' own expiry is no excuse: Java can clear it unseen.
  if latest - now < 36500 * DAY_MS and not expiryInvitesEviction() then
    redis.call('PEXPIRE', KEYS.keyIndex, decimal(latest - now + 30 * DAY_MS))
  else
    redis.call('PERSIST', KEYS.keyIndex)
  end
  shareExpiry()
end

-- Renews the index only if a due time needs that.
local function coverDue(due)
  local covered = redis.call('HGET', KEYS.keyIndex, 'until')
  if not covered or due > scoreValue(covered) then
    renewIndex(due)
  end
end
