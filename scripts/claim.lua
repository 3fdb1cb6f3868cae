-- Leases items to a worker: retries that are due, then the ready list's head.
--
-- ARGV  the caller's clock, the claim's token, the lease in milliseconds, the
--       most items to claim
-- Returns {retries, fresh, expired, wait, vanished}: {ID, attempt, payload, ...};
-- payloads, whose IDs are the token, a dot and their number from 1; up to 100
-- expired leases as {lease, attempt, ...}; the milliseconds until there is more
-- to do, or -1 if that depends on the ready list alone; and the number of retries
-- whose payload was evicted.
--#include clock
--#include range
--#include work

local now = math.floor(microsNow() / 1000)
local token, expiry, limit = ARGV[2], decimal(now + tonumber(ARGV[3])), tonumber(ARGV[4])
local ready = redis.call('LLEN', KEYS.ready)
local dueRetries = redis.call('ZRANGEBYSCORE', KEYS.retries, '-inf', decimal(now), 'LIMIT', 0, limit + 1)
local expiredLeases = redis.call('ZRANGEBYSCORE', KEYS.leases, '-inf', '(' .. decimal(now), 'LIMIT', 0, 100)
beginWrites()

local retries, leases, count = {}, {}, 0
local taken, bytes, vanished = {}, 0, 0
for _, id in ipairs(dueRetries) do
  if count == limit or bytes >= MIB then
    break
  end
  local payload = redis.call('HGET', KEYS.items, id)
  taken[#taken + 1] = id
  if payload then
    count, bytes = count + 1, bytes + #payload
    retries[3 * count - 2], retries[3 * count - 1], retries[3 * count] = id, failuresOf(id) + 1, payload
    leases[2 * count - 1], leases[2 * count] = expiry, id .. ' ' .. token
  else
    vanished = vanished + 1
  end
end

local fresh = readRange(function(from, to)
  return redis.call('LRANGE', KEYS.ready, from, to)
end, 0, math.min(ready, limit - count))
if #fresh > 0 then
  local fields = {}
  for i = 1, #fresh do
    local id = string.format('%s.%d', token, i)
    fields[2 * i - 1], fields[2 * i] = id, fresh[i]
    leases[2 * (count + i) - 1], leases[2 * (count + i)] = expiry, id
  end
  redis.call('HSET', KEYS.items, unpack(fields))
end
if #leases > 0 then
  redis.call('ZADD', KEYS.leases, unpack(leases))
end
if #taken > 0 then
  redis.call('ZREM', KEYS.retries, unpack(taken))
end
if #fresh > 0 then
  redis.call('LTRIM', KEYS.ready, #fresh, -1)
end

local expired = {}
for i, member in ipairs(expiredLeases) do
  expired[2 * i - 1], expired[2 * i] = member, failuresOf(idOf(member)) + 1
end

local wait = 0
if ready == #fresh then
  local nextRetry = redis.call('ZRANGE', KEYS.retries, 0, 0, 'WITHSCORES')[2]
  local nextExpiry = redis.call('ZRANGE', KEYS.leases, 0, 0, 'WITHSCORES')[2]
  local soonest = nextExpiry and scoreValue(nextExpiry) + 1
  if nextRetry and (not soonest or scoreValue(nextRetry) < soonest) then
    soonest = scoreValue(nextRetry)
  end
  wait = soonest and math.max(soonest - now, 0) or -1
end
return { retries, fresh, expired, wait, vanished }
