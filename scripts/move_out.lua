-- Takes the next batch of a queue that is moving to another Redis. The batch leaves the
-- queue and waits in the transit list until the destination is known to have it, so no
-- consumer here can get it too, and a kill cannot lose it.
--
-- The transit list has the move's ID, the number of items before this batch, and then
-- each item as restore.lua takes it. It exists only while it has a batch.
--
-- ARGV  the caller's clock; the move's ID; how many of its items the destination has;
--       'first', 'next', or 'last' to take no more
-- Returns the transit list, which is another's or an earlier batch unless the arguments confirm it.
--#include remove_item
--#include followed
--#include occurrence
--#include order_list
--#include range
--#include repeats
--#include retry_keys
--#include work

local BATCH, FIELDS = 500, 7
local move, confirmed, step = ARGV[2], ARGV[3], ARGV[4]

local length = redis.call('LLEN', KEYS.transit)
if length > 0 then
  local head = redis.call('LRANGE', KEYS.transit, '0', '1')
  if head[1] ~= move or tonumber(head[2]) + (length - 2) / FIELDS ~= tonumber(confirmed) then
    return redis.call('LRANGE', KEYS.transit, '0', '-1')
  end
elseif step ~= 'first' then
  return {}
end

checkIndexTypes()
checkRepeatTypes()
anyRetryKeys()
redis.call('HLEN', KEYS.retryKeys)
redis.call('LLEN', KEYS.order)
redis.call('LLEN', KEYS.ready)
redis.call('ZCARD', KEYS.timeout)
redis.call('ZCARD', KEYS.setAside)
redis.call('ZCARD', KEYS.leases)
redis.call('ZCARD', KEYS.retries)
redis.call('ZCARD', KEYS.dead)
beginWrites()
redis.call('UNLINK', KEYS.transit)
if step == 'last' then
  return {}
end

local now = decimal(math.floor(microsNow() / 1000))
local count, bytes = 0, 0

local function room()
  return bytes < MIB and BATCH - count or 0
end

local function add(state, body, time, name, key, failures, text)
  if count == 0 then
    redis.call('RPUSH', KEYS.transit, move, confirmed)
  end
  redis.call('RPUSH', KEYS.transit, state, body, time, name or '', key or '', failures or '0', text or '')
  count, bytes = count + 1, bytes + #body + #(text or '')
end

-- An occurrence to come travels with its repeat. Removing it may scan the order list,
-- so it ends the call. One that is due already is left to travel as a plain item.
local function takeRepeats()
  for _, name in ipairs(redis.call('ZRANGE', KEYS.repeatsDue, '0', BATCH - 1)) do
    local schedule, entry, time = scheduleOf(name), latestEntry(name), latestTime(name)
    local item = scoreValue(time) > tonumber(now) and findOccurrence(entry)
    if schedule and entry then
      add(item and 'pending-repeat' or 'repeat', entry, time, name, '', '0', schedule)
    end
    redis.call('ZREM', KEYS.repeatsDue, name)
    redis.call('HDEL', KEYS.repeats, 's' .. name, 'e' .. name)
    unfollowOccurrences(name)
    if schedule and item then
      return removeItem(item)
    elseif room() == 0 then
      return
    end
  end
end

local function takeReady()
  local payloads = readRange(function(from, to) return redis.call('LRANGE', KEYS.ready, from, to) end, 0, room())
  for _, payload in ipairs(payloads) do
    add('ready', payload, '0')
  end
  if #payloads > 0 then
    redis.call('LTRIM', KEYS.ready, #payloads, '-1')
  end
end

-- The order list's head needs no search, and keeps the offer order. An entry that only
-- the list has is set aside, as a repair would do.
local function takePending()
  local entries, tags = {}, {}
  if orderSetting() == 'on' then
    entries = readRange(function(from, to) return redis.call('LRANGE', KEYS.order, from, to) end, 0, room())
  end
  local listed = #entries > 0
  entries = listed and entries or readRange(ranked, 0, room())
  if #entries == 0 then
    return
  end
  for _, entry in ipairs(entries) do
    local due, tag = redis.call('ZSCORE', KEYS.timeout, entry), tagOf(entry)
    add(due and 'pending-or-aside' or 'set-aside', entry, due or now, '', tag and unsharedKeyOf(tag))
    tags[#tags + 1] = tag
  end
  redis.call('ZREM', KEYS.timeout, unpack(entries))
  unbindTags(tags)
  if listed then
    redis.call('LTRIM', KEYS.order, #entries, '-1')
    dropSort() -- it could not keep up
  else
    dropOrderList()
  end
end

-- Takes {member, time, ...}, and returns the members that it has dealt with.
local function takeHeld(state, scored)
  local members = {}
  for i = 1, #scored, 2 do
    if room() == 0 then
      break
    end
    local id = idOf(scored[i])
    local fields = redis.call('HMGET', KEYS.items, id, id .. ':failures', id .. ':error')
    if fields[1] then
      local key = redis.call('ZSCORE', KEYS.retries, id) and redis.call('HGET', KEYS.retryKeys, id)
      add(state, fields[1], scored[i + 1], id, key, fields[2], fields[3])
    end
    forget(id)
    members[#members + 1] = scored[i]
  end
  return members
end

local function takeFromWorkers()
  local retries = takeHeld('retrying', redis.call('ZRANGE', KEYS.retries, '0', room(), 'WITHSCORES'))
  if #retries > 0 then
    redis.call('ZREM', KEYS.retries, unpack(retries))
    unbindRetryKeys(retries)
  end
  -- An item under a live lease stays with its worker.
  local expired = takeHeld('retrying', redis.call('ZRANGEBYSCORE', KEYS.leases, '-inf', now, 'WITHSCORES', 'LIMIT', '0', BATCH))
  if #expired > 0 then
    redis.call('ZREM', KEYS.leases, unpack(expired))
  end
  local dead = takeHeld('dead', redis.call('ZRANGE', KEYS.dead, '0', room(), 'WITHSCORES'))
  if #dead > 0 then
    redis.call('ZREM', KEYS.dead, unpack(dead))
  end
end

local function takeSetAside()
  for _, entry in ipairs(readRange(function(from, to) return redis.call('ZRANGE', KEYS.setAside, from, to) end, 0, room())) do
    add('set-aside', entry, redis.call('ZSCORE', KEYS.setAside, entry))
    redis.call('ZREM', KEYS.setAside, entry)
  end
end

takeRepeats()
if count == 0 then
  takeReady()
  takePending()
  takeFromWorkers()
  takeSetAside()
end
return redis.call('LRANGE', KEYS.transit, '0', '-1')
