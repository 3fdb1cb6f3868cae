-- Brings the queue's record up to date, and the expiry of the side keys that hold no items.
--
-- KEYS  twin: the ready list of the name with or without braces, or this one's
-- ARGV  the caller's clock; its role, as in store.Role; the items that it has moved to
--       the ready list since its last note; a format to store, or ''; the format that
--       it replaces
-- Returns {the name that the keys belong to or '' if there is no record, 1 if the queue
-- has work, the time since which its oldest ready item has waited or 0, the time since
-- which none was taken or 0, and the record's format if one was to be stored}. It leaves
-- another name's record as it is.
--#include eviction
--#include waiting

local DAY = 86400000
local LIFETIME, LONGEST_WAIT = 30 * DAY, 3650 * DAY

local role, now = ARGV[2], math.floor(microsNow() / 1000)
local name = redis.call('HGET', KEYS.record, 'name')
if name and name ~= KEYS.ready and role ~= 'register' then
  return { name }
end

local ready, pending = redis.call('LLEN', KEYS.ready), redis.call('ZCARD', KEYS.timeout)
local scheduled = pending > 0 or redis.call('ZCARD', KEYS.repeatsDue) > 0
local hasWork = scheduled or ready > 0 or redis.call('HLEN', KEYS.items) > 0
local creates = role == 'register' or role == 'writer' or role == 'delayed' and hasWork or role == 'list' and scheduled

local function renewRecord()
  -- No process would bring back an evicted record that only a person has stated.
  if redis.call('HGET', KEYS.record, 'registered') and expiryInvitesEviction() then
    redis.call('PERSIST', KEYS.record)
    return
  end
  -- Nobody may be there to renew the record before the last pending item falls due.
  local lifetime = LIFETIME
  if pending > 0 then
    local lastDue = redis.call('ZRANGE', KEYS.timeout, -1, -1, 'WITHSCORES')[2]
    lifetime = lifetime + math.min(math.max((tonumber(lastDue) or now) - now, 0), LONGEST_WAIT)
  end
  redis.call('PEXPIRE', KEYS.record, decimal(lifetime))
end

-- A backup finds queues by their records, so renewing all would keep abandoned ones for ever.
-- A fresh one is left alone, since a read-only user's try is a denial in the ACL's log.
if role == 'exporter' then
  local left = redis.call('PTTL', KEYS.record)
  if left > 0 and left < LIFETIME - DAY and (hasWork or redis.call('HGET', KEYS.record, 'registered')) then
    renewRecord()
  end
  return { name or '', hasWork and 1 or 0 }
end

-- These hold no items, but decide what happens to them.
local function hasSettings()
  return redis.call('PTTL', KEYS.paused) ~= -2 or redis.call('PTTL', KEYS.orderSetting) ~= -2
    or redis.call('PTTL', KEYS.imports) ~= -2 or redis.call('PTTL', KEYS.busy) ~= -2
end
if role ~= 'watcher' and (hasWork or hasSettings()) then
  if hasWork or expiryInvitesEviction() then
    redis.call('PERSIST', KEYS.paused)
    redis.call('PERSIST', KEYS.orderSetting)
    redis.call('PERSIST', KEYS.imports)
    redis.call('PERSIST', KEYS.busy)
  else
    redis.call('PEXPIRE', KEYS.paused, decimal(LIFETIME))
    redis.call('PEXPIRE', KEYS.orderSetting, decimal(LIFETIME))
    redis.call('PEXPIRE', KEYS.imports, decimal(LIFETIME))
    redis.call('PEXPIRE', KEYS.busy, decimal(LIFETIME))
  end
end

if not name and not creates then
  return { '', hasWork and 1 or 0 }
elseif not name and role ~= 'register' and ready == 0 and redis.call('TYPE', KEYS.twin).ok == 'list' then
  return { KEYS.twin }
end

-- A removal first lets a full Redis take the rest.
if ready == 0 or name ~= KEYS.ready then
  forgetWaiting()
else
  redis.call('HDEL', KEYS.record, '')
end

if role == 'register' then
  redis.call('HSET', KEYS.record, 'name', KEYS.ready, 'registered', '1')
elseif not name then
  redis.call('HSET', KEYS.record, 'name', KEYS.ready)
end
if not name or role ~= 'watcher' and (hasWork or creates) then
  renewRecord()
end

-- Another process may have added to the format since the caller read it.
local format = ''
if ARGV[4] ~= '' then
  format = redis.call('HGET', KEYS.record, 'format') or ''
  if format == ARGV[5] then
    format = ARGV[4]
    redis.call('HSET', KEYS.record, 'format', format)
  end
end

if ready == 0 then
  return { KEYS.ready, hasWork and 1 or 0, 0, 0, format }
end
local waiting = observe(lastNote(), ready, now, tonumber(ARGV[3]))
saveWaiting(waiting, ready)
return { KEYS.ready, 1, waiting.marks[1].time, waiting.idle, format }
