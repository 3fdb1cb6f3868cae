-- Leases items to a worker: retries that are due, then the ready list's head.
-- With a limit of 0, or on a paused queue, it only looks.
--
-- ARGV  the caller's clock; the claim's token; the lease in milliseconds; the
--       most items to claim; '1' to put the ready list before the retries,
--       except those with the time 0, which a stopping worker left unfinished; the most
--       leases that the queue may have, or 0 for any number
-- Returns {retries, fresh, expired, backlog, wait, vanished, paused, in flight}:
-- {ID, attempt, payload, ...}; payloads, whose IDs are the token, a dot and their
-- number from 1; up to 100 expired leases as {lease, attempt, ...}; the items left
-- to claim; if there are none, the milliseconds until a retry or a lease falls due,
-- or -1; the number of retries whose payload was evicted; 1 if paused; and
-- the number of leases, if that is limited.
--#include clock
--#include range
--#include work

local now = math.floor(microsNow() / 1000)
local token = ARGV[2]
local paused = redis.call('GET', KEYS.paused)
local limit = paused and 0 or ARGV[4] + 0
local maxInFlight, inFlight = ARGV[6] + 0, 0
if maxInFlight > 0 then
  inFlight = redis.call('ZCARD', KEYS.leases)
  limit = math.max(math.min(limit, maxInFlight - inFlight), 0)
end
local ready = redis.call('LLEN', KEYS.ready)
local nextRetry = redis.call('ZRANGE', KEYS.retries, '0', '0', 'WITHSCORES')[2]
local nextExpiry = redis.call('ZRANGE', KEYS.leases, '0', '0', 'WITHSCORES')[2]

local due, expired = 0, {}
if nextRetry and scoreValue(nextRetry) <= now then
  due = redis.call('ZCOUNT', KEYS.retries, '-inf', decimal(now))
end
if nextExpiry and scoreValue(nextExpiry) < now then
  for i, lease in ipairs(redis.call('ZRANGEBYSCORE', KEYS.leases, '-inf', '(' .. decimal(now), 'LIMIT', '0', '100')) do
    expired[2 * i - 1], expired[2 * i] = lease, failuresOf(idOf(lease)) + 1
  end
end

local retryLimit = math.min(due, limit)
if retryLimit > 0 and ARGV[5] == '1' then
  local unfinished = redis.call('ZCOUNT', KEYS.retries, '-inf', '0')
  retryLimit = math.min(retryLimit, math.max(limit - ready, unfinished))
end

local expiry = limit > 0 and ready + due > 0 and decimal(now + ARGV[3])
local retries, leases, taken, count, bytes = {}, {}, {}, 0, 0
if retryLimit > 0 then
  for _, id in ipairs(redis.call('ZRANGE', KEYS.retries, '0', retryLimit - 1)) do
    local payload = redis.call('HGET', KEYS.items, id)
    taken[#taken + 1] = id
    if payload then
      count, bytes = count + 1, bytes + #payload
      retries[3 * count - 2], retries[3 * count - 1], retries[3 * count] = id, failuresOf(id) + 1, payload
      leases[2 * count - 1], leases[2 * count] = expiry, id .. ' ' .. token
    end
    if bytes >= MIB then
      break
    end
  end
end

local fields = {}
local fresh = readRange(function(from, to)
  return redis.call('LRANGE', KEYS.ready, from, to)
end, 0, math.min(ready, limit - count), bytes)
for i = 1, #fresh do
  local id = string.format('%s.%d', token, i)
  fields[2 * i - 1], fields[2 * i] = id, fresh[i]
  leases[2 * (count + i) - 1], leases[2 * (count + i)] = expiry, id
end

if #taken + #fresh > 0 then
  beginWrites()
end
if #taken > 0 then
--#include retry_keys
  unbindRetryKeys(taken)
end
if #fresh > 0 then
  redis.call('HSET', KEYS.items, unpack(fields))
  if redis.pcall('HLEN', KEYS.busy) ~= 0 then
--#include busy_repeats
    followOccurrences(fields)
  end
end
if #leases > 0 then
  redis.call('ZADD', KEYS.leases, unpack(leases))
end
if #taken > 0 then
  redis.call('ZREM', KEYS.retries, unpack(taken))
  nextRetry = redis.call('ZRANGE', KEYS.retries, '0', '0', 'WITHSCORES')[2]
end
if #fresh > 0 then
  redis.call('LTRIM', KEYS.ready, #fresh, '-1')
end

local backlog, wait = ready - #fresh + due - #taken, -1
if backlog == 0 and (nextRetry or nextExpiry) then
  local soonest = math.min(nextRetry and scoreValue(nextRetry) or 2 ^ 53, nextExpiry and scoreValue(nextExpiry) + 1 or 2 ^ 53)
  wait = math.ceil(math.max(soonest - now, 0))
end
-- An empty list costs more to return than a 0.
return { count > 0 and retries or 0, #fresh > 0 and fresh or 0, #expired > 0 and expired or 0,
  backlog, wait, #taken - count, paused and 1 or 0, inFlight + #leases / 2 }
