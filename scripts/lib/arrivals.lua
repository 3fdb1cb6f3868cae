-- Java stores items without telling the key index, but appends each to the order list. So
-- once a key function has scanned a queue, only the list's tail can be new to it.
--
-- A cursor into the list would be lost when Java removes its entry. Instead every entry
-- that has been noted has a field in the index, and entries are noted in list order: what
-- is new is whatever follows the last noted entry that is still listed. No removal can
-- break that. A script that appends to the list, reorders it, drops it or binds a key first
-- calls noteArrivals. Noted items wait in keyUnread, in order of arrival, for a key function.
--#include behind
--#include key_expiry
--#include range

local ARRIVALS_AT_ONCE, MAX_ARRIVAL_PAGES = 500, 10

-- Takes {tag, due, ...}, flat, for items that have no key. With unread they may yet get one.
local function noteWithoutKey(items, unread)
  if #items == 0 then
    return
  end
  local fields, scored, latest = {}, {}, 0
  -- The clock keeps serials rising when the index is dropped and made anew.
  local serial = math.max(tonumber(redis.call('HGET', KEYS.keyIndex, 'serial') or '0'), microsNow() or 0)
  for i = 1, #items, 2 do
    local tag, due = items[i], items[i + 1]
    serial, latest = serial + 1, math.max(latest, scoreValue(due))
    fields[2 * i - 1], fields[2 * i], fields[2 * i + 1], fields[2 * i + 2] = 't' .. tag, '', 'd' .. tag, due
    scored[i], scored[i + 1] = decimal(serial), tag
  end
  coverDue(latest)
  if unread then
    redis.call('ZADD', KEYS.keyUnread, unpack(scored))
    local ttl = redis.call('PTTL', KEYS.keyIndex)
    if ttl > 0 then
      redis.call('PEXPIRE', KEYS.keyUnread, decimal(ttl))
    end
  end
  redis.call('HSET', KEYS.keyIndex, 'serial', decimal(serial), unpack(fields))
end

-- Notes a page of the order list, and returns the position after it.
local function notePage(from, length)
  local entries = readRange(function(first, last)
    return redis.call('LRANGE', KEYS.order, first, last)
  end, from, math.min(from + ARRIVALS_AT_ONCE, length), 0, math.min(from, length - from))
  -- An unread item that cannot be found loses its note, and would then seem to have escaped.
  local unread, malformed = {}, {}
  for _, entry in ipairs(entries) do
    local field, items = tagField(entry), tagSize(entry) and unread or malformed
    if not redis.call('HGET', KEYS.keyIndex, field) then
      local n = #items
      items[n + 1], items[n + 2] = sub(field, 2), redis.call('ZSCORE', KEYS.timeout, entry) or '0'
    end
  end
  noteWithoutKey(unread, true)
  noteWithoutKey(malformed, false)
  return from + #entries
end

-- Notes up to so many pages of new entries, and reports whether that was all of them.
local function notePages(pages)
  local length, step = redis.call('LLEN', KEYS.order), 1
  local noted, from = length - 1, length
  while noted >= 0 and not isNoted(noted - length) do
    from, noted, step = noted, math.max(noted - step, -1), 2 * step
  end
  while from - noted > 1 do
    local middle = math.floor((noted + from) / 2)
    if isNoted(middle) then
      noted = middle
    else
      from = middle
    end
  end
  while from < length and pages > 0 do
    from, pages = notePage(from, length), pages - 1
  end
  return from == length
end

local function isFollowed()
  return type(redis.pcall('HGET', KEYS.keyIndex, 'scan')) == 'string'
end

-- Notes all new entries, if a key function follows this queue. If they are too many for one
-- call, it has that function scan the queue again. It may write, even to a full Redis.
local function noteArrivals()
  if not isFollowed() or isNoted('-1') then
    return
  end
  redis.call('HDEL', KEYS.keyIndex, '')
  local usable, done = pcall(notePages, MAX_ARRIVAL_PAGES)
  if not (usable and done) then
    redis.call('HDEL', KEYS.keyIndex, 'scan')
  end
end

-- Takes {tag, due, ...}, flat, for new items with no key, and whether the list's tail will
-- fail to show them: because the list is off, or because keyed items came with them.
local function noteUnkeyed(items, hidden)
  if hidden and #items > 0 and isFollowed() then
    noteWithoutKey(items, true)
  end
end
