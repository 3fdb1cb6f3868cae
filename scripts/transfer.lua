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
--#include key_tidying
--#include locate
--#include order_list
--#include sort_debt

local BATCH = 1000
-- Java adds a delay of Long.MAX_VALUE to its clock, and never transfers what comes out.
local OVERFLOWED = '(-4611686018427387904'

local micros = microsNow()
local ready = redis.call('LLEN', KEYS.ready)
local length = redis.pcall('LLEN', KEYS.order)
local listUsable, setting = type(length) == 'number', orderSetting()

local dueCount = redis.call('ZCOUNT', KEYS.timeout, '-inf', decimal(math.floor(micros / 1000)))
local oldest = headScore()
local payloads, tags, unusable = {}, {}, {}
local found = { stop = '', cost = 0, depth = 0 }

if dueCount > 0 then
  local due = readRange(ranked, 0, math.min(dueCount, BATCH))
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
      payloads[moved], tags[moved] = sub(entry, size + 9), sub(entry, 1, size)
    else
      unusable[#unusable + 1] = entry
    end
  end

  -- A full Redis lets a script go on if its first write is a removal, even one
  -- that removes nothing. Transfer must go on: consuming is what frees memory.
  redis.call('ZREMRANGEBYRANK', KEYS.timeout, 1, 0)
  for _, entry in ipairs(unusable) do
    local score = redis.call('ZSCORE', KEYS.timeout, entry)
    redis.call('ZADD', KEYS.setAside, score, entry)
  end
  if moved > 0 then
    ready = redis.call('RPUSH', KEYS.ready, unpack(payloads))
  end
  if found.count > 0 then
    redis.call('ZREMRANGEBYRANK', KEYS.timeout, 0, found.count - 1)
    if listUsable and setting == 'off' then
      dropOrderList()
      length = 0
    elseif listUsable then
      unlist(found, length)
      length = redis.call('LLEN', KEYS.order)
    end
  end
end

-- With nothing due, this is a routine check, or Java was quicker and left its items' keys.
local indexUsable = pcall(unbindTags, tags)
if dueCount == 0 or tonumber(ARGV[1]) % 32 < #tags then
  indexUsable = pcall(tidyKeys)
end
local firstRepeat = redis.pcall('ZRANGE', KEYS.repeatsDue, 0, 0, 'WITHSCORES')
local pending = redis.call('ZCARD', KEYS.timeout)

return {
  micros,
  oldest or '',
  (dueCount == 0 and oldest or headScore()) or '',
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
