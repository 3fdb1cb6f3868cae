-- Moves up to 1,000 due items to the ready list, in due order, and sets
-- aside entries that are malformed, or whose due time overflowed.
--
-- ARGV  the caller's clock; '1' to allow one scan of the whole order list
-- Returns {now in microseconds, head's due time before or '', and after or '',
-- moved, set aside, pending, listed, ready, stop, cost, depth, 1 if a key that
-- transfer can do without has the wrong type, the earliest time among the repeats
-- or '', the order list's setting, 1 if removals want a sort}.
-- See lib/locate.lua for stop, cost and depth.
--#include clock
--#include entry
--#include locate
--#include order_setting
--#include rank
--#include sort_debt

local BATCH = 1000
-- Java adds a delay of Long.MAX_VALUE to its clock, and never transfers what comes out.
local OVERFLOWED = '(-4611686018427387904'

local micros = microsNow()
local ready = redis.call('LLEN', KEYS.ready)
local length = redis.pcall('LLEN', KEYS.order)
local listUsable, setting = type(length) == 'number', orderSetting()

-- In a steady flow one item is due at a time, and these two tell all.
local firstTwo = redis.call('ZRANGE', KEYS.timeout, '0', '1', 'WITHSCORES')
local now, oldest, nextDue = math.floor(micros / 1000), firstTwo[2], firstTwo[2]
local anyDue = oldest and scoreValue(oldest) <= now
local indexed = redis.pcall('HLEN', KEYS.keyIndex) ~= 0
local payloads, tags, unusable = {}, {}, {}
local found = { count = 0, stop = '', cost = 0, depth = 0 }

if anyDue then
  local due = { firstTwo[1] }
  if firstTwo[4] and scoreValue(firstTwo[4]) <= now then
    due = readRange(ranked, 0, math.min(redis.call('ZCOUNT', KEYS.timeout, '-inf', decimal(now)), BATCH))
  end
  found.count = #due
  local overflowed = sub(oldest, 1, 1) == '-' and redis.call('ZCOUNT', KEYS.timeout, '-inf', OVERFLOWED) or 0
  if overflowed > 0 then
    oldest = redis.call('ZRANGE', KEYS.timeout, overflowed, overflowed, 'WITHSCORES')[2]
  end
  if listUsable and setting ~= 'off' then
    found = locate(due, length, ARGV[2] == '1')
  end

  local moved = 0
  for i = 1, found.count do
    local entry = due[i]
    local size = i > overflowed and tagSize(entry)
    if size then
      moved = moved + 1
      payloads[moved], tags[moved] = sub(entry, size + 9), indexed and sub(entry, 1, size) or nil
    else
      unusable[#unusable + 1] = entry
    end
  end

  -- A full Redis lets a script go on if its first write is a removal, even one
  -- that removes nothing. Transfer must go on: consuming is what frees memory.
  redis.call('ZREMRANGEBYRANK', KEYS.timeout, '1', '0')
  for _, entry in ipairs(unusable) do
    local score = redis.call('ZSCORE', KEYS.timeout, entry)
    redis.call('ZADD', KEYS.setAside, score, entry)
  end
  if moved > 0 then
    ready = redis.call('RPUSH', KEYS.ready, unpack(payloads))
  end
  if found.count > 0 then
    redis.call('ZREMRANGEBYRANK', KEYS.timeout, '0', found.count - 1)
    nextDue = found.count == 1 and firstTwo[4] or found.count > 1 and headScore()
    if listUsable and setting ~= 'off' then
      unlist(found, length)
      length = redis.call('LLEN', KEYS.order)
    end
  end
end

local indexUsable, dropsList = true, setting == 'off' and found.count > 0 and listUsable and length > 0
if indexed or dropsList then
--#include key_tidying
--#include order_list
  if dropsList then
    dropOrderList()
    length = 0
  end
  indexUsable = pcall(unbindTags, tags)
  -- With nothing due, this is a routine check, or Java was quicker and left its items' keys.
  if not anyDue or ARGV[1] % 32 < #tags then
    indexUsable = pcall(tidyKeys)
  end
end
local firstRepeat = redis.pcall('ZRANGE', KEYS.repeatsDue, '0', '0', 'WITHSCORES')
local pending = redis.call('ZCARD', KEYS.timeout)

return {
  micros,
  oldest or '',
  nextDue or '',
  #payloads,
  #unusable,
  pending,
  listUsable and length or 0,
  ready,
  found.stop,
  found.cost,
  found.depth,
  (listUsable and indexUsable and not firstRepeat.err) and 0 or 1,
  firstRepeat[2] or '',
  setting,
  removalsWantASort(pending) and 1 or 0,
}
