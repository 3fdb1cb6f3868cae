-- Stores the next items of a file or a move, and records how far it has come. It
-- does nothing unless they follow what is recorded, so no item is stored twice.
--
-- ARGV  the channel; the file's digest; the number of items before these; the time
--       that the file's delays count from; then seven for each item: its state, its
--       entry or payload, its time, its ID or name, its key, its failures, and its
--       last error or its schedule
-- Returns {items of the file done, items stored here, items found to exist}.
--#include followed
--#include insert
--#include repeats
--#include retry_keys

local done = tonumber(redis.call('HGET', KEYS.imports, ARGV[2]) or '0')
if done ~= tonumber(ARGV[3]) then
  return { done, 0, 0 }
end

checkTypes()
checkRepeatTypes()
redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.ready)
redis.call('ZCARD', KEYS.setAside)
redis.call('HLEN', KEYS.items)
redis.call('ZCARD', KEYS.retries)
redis.call('ZCARD', KEYS.dead)
redis.call('HLEN', KEYS.retryKeys)
local retriesHaveKeys = anyRetryKeys()

-- A repeat that the queue has stays, with its own occurrence.
local function restoreRepeat(name, schedule, entry, time, pending)
  local own = latestEntry(name)
  if not own then
    recordRepeat(name, schedule, entry, time)
  end
  local inserted = pending and (not own or own == entry) and insert(entry, time, '')
  if inserted then
    followOccurrence(name, time, tagOf(entry), nil)
  end
  return not own or inserted
end

local function restore(state, body, time, name, key, failures, text)
  if state == 'pending' or state == 'pending-or-aside' then
    local inserted = not (key ~= '' and retriesHaveKeys and retriesHolding(key)[1]) and insert(body, time, key)
    -- A move has no other copy of an item whose key is taken.
    if not inserted and state == 'pending-or-aside' and not redis.call('ZSCORE', KEYS.timeout, body) then
      redis.call('ZADD', KEYS.setAside, 'NX', time, body)
    end
    return inserted
  elseif state == 'ready' then
    return redis.call('RPUSH', KEYS.ready, body)
  elseif state == 'set-aside' then
    return redis.call('ZADD', KEYS.setAside, 'NX', time, body) == 1
  elseif state == 'repeat' or state == 'pending-repeat' then
    return restoreRepeat(name, text, body, time, state == 'pending-repeat')
  elseif redis.call('HGET', KEYS.items, name) then
    return false
  end
  redis.call('HSET', KEYS.items, name, body, name .. ':failures', failures, name .. ':error', text)
  if state == 'dead' then
    return redis.call('ZADD', KEYS.dead, time, name)
  elseif key ~= '' then
    bindRetryKey(name, key)
  end
  return redis.call('ZADD', KEYS.retries, time, name)
end

local handled, stored = 0, 0
for i = 5, #ARGV, 7 do
  handled = handled + 1
  if restore(unpack(ARGV, i, i + 6)) then
    stored = stored + 1
  end
end
redis.call('HSET', KEYS.imports, ARGV[2], decimal(done + handled), ARGV[2] .. ':started', ARGV[4])
announceInserted(ARGV[1])
return { done + handled, stored, handled - stored }
