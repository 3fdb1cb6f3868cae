-- Adds the next occurrence of each repeat whose time and schedule are still those
-- that the caller read. It stops early after a mebibyte of payloads or a long search.
--
-- A repeat that skips while busy has no pending occurrence, since Java would move that
-- whatever the state of the last. It gets the one whose time has come, or none.
--
-- ARGV  the channel, then seven for each repeat: its name; its schedule; the time of its
--       latest occurrence; the time and the tag of the next; '1' if there is no next one;
--       '1' if it skips while busy
-- Returns the number of repeats handled.
--#include followed
--#include forget_repeat
--#include insert
--#include repeats

local work = 0 -- in bytes

local function isBusy(entry)
  local payload = payloadOf(entry)
  if #stillHeld(redis.call('HGET', KEYS.busy, payloadField(payload)) or '') > 0 then
    return true
  end
  work = work + redis.call('LLEN', KEYS.ready) * 16
  return redis.call('ZSCORE', KEYS.timeout, entry) or redis.call('LPOS', KEYS.ready, payload)
end

local function insertUnlessBusy(name, entry, due)
  local last = redis.call('HGET', KEYS.busy, 'n' .. name)
  if not (last and isBusy(last)) then
    local field = payloadField(payloadOf(entry))
    local followed = redis.call('HGET', KEYS.busy, field)
    redis.call('HSET', KEYS.busy, 'n' .. name, entry, field, followed or '')
    if last and payloadOf(last) ~= payloadOf(entry) then
      redis.call('HDEL', KEYS.busy, payloadField(payloadOf(last)))
    end
    insert(entry, due, '')
    followOccurrence(name, due, tagOf(entry), nil)
  end
end

checkTypes()
checkRepeatTypes()
redis.call('ZCARD', KEYS.timeout)

local handled = 0
for i = 2, #ARGV, 7 do
  local name, schedule, last, due, tag, ends, skips = unpack(ARGV, i, i + 6)
  local current = latestTime(name)
  local entry = current and scoreValue(current) == scoreValue(last) and scheduleOf(name) == schedule and latestEntry(name)
  if entry then
    if skips == '1' then
      insertUnlessBusy(name, entry, last)
    end
    entry, work = tag .. string.sub(entry, #tag + 1), work + #entry
    if ends == '1' then
      forgetRepeat(name)
    else
      recordRepeat(name, schedule, entry, due)
    end
    if ends ~= '1' and skips ~= '1' then
      insert(entry, due, '')
      followOccurrence(name, due, tag, nil)
    end
  end
  handled = handled + 1
  if work >= 1048576 then
    break
  end
end
announceInserted(ARGV[1])
return handled
