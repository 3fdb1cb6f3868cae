-- Ends leases whose items are not done, in order. It may stop early, after
-- requeueing large payloads.
--
-- ARGV  the caller's clock, then six for each lease: the lease; the verdict
--       ('retry', 'snooze', 'keep', 'bury' or 'tail'); the delay of a
--       retry or a snooze in microseconds; the error; the item's key, or '';
--       '1' to act only if the lease has expired
-- Returns, for each lease handled, 1 if it was ended here and 0 if not.
--#include changes
--#include clock
--#include range
--#include retry_keys
--#include work

local micros = microsNow()
local now = math.floor(micros / 1000)
beginWrites()

local function recordFailure(id, cause)
  redis.call('HINCRBY', KEYS.items, id .. ':failures', '1')
  redis.call('HSET', KEYS.items, id .. ':error', cause)
end

local returned = {}

-- The lease goes last, so that a key of the wrong type loses nothing.
local function settle(lease, verdict, delay, cause, key, ifExpired)
  local expiry = redis.call('ZSCORE', KEYS.leases, lease)
  if not expiry or ifExpired == '1' and scoreValue(expiry) >= now then
    return 0, 0
  end
  local id, bytes = idOf(lease), 0
  if verdict == 'retry' or verdict == 'snooze' or verdict == 'keep' then
    local due = verdict == 'keep' and 0 or math.ceil((micros + tonumber(delay)) / 1000)
    if key ~= '' then
      bindRetryKey(id, key)
    end
    redis.call('ZADD', KEYS.retries, decimal(due), id)
    if verdict == 'retry' then
      recordFailure(id, cause)
    end
  elseif verdict == 'bury' then
    redis.call('ZADD', KEYS.dead, decimal(now), id)
    recordFailure(id, cause)
  else
    bytes = requeue(id) or 0
    returned[#returned + 1] = id
  end
  return redis.call('ZREM', KEYS.leases, lease), bytes
end

local results, bytes = {}, 0
for i = 2, #ARGV, 6 do
  local ended, size = settle(ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3], ARGV[i + 4], ARGV[i + 5])
  results[#results + 1], bytes = ended, bytes + size
  if bytes >= MIB then
    break
  end
end
logChanges(returned)
return results
