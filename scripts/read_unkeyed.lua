-- Returns a page of the pending items that a key function has yet to see; bind_keys.lua
-- takes their keys. At first that is a scan of the timeout set, and then lib/arrivals.lua's.
--
-- The index's field 'scan' is absent before the scan and 'done' after it. Meanwhile it is
-- a cursor: the time of the scan's start, a score and a member. One process scans, and
-- the others watch the cursor, and take over if it stands still.
--
-- ARGV  the caller's clock; the cursor from which the caller may scan, or ''; the serial up
--       to which it could not decode the unread items, and how many those were
-- Returns {state, cursor or serial, the next cursor or serial, the unread items up to the
-- serial, {due time, entry, ...}}. The state is 'scan', 'watch', 'more' or 'last'.
--#include key_tidying

local PAGE = 500
-- What the list's tail must lose during a scan, before that has to start again.
local NOTED_AT_START = 100

local pending = redis.call('ZCARD', KEYS.timeout)
if pending == 0 then
  tidyKeys()
  return { 'last', '0', '0', 0, {} }
end
redis.call('HDEL', KEYS.keyIndex, '') -- a removal first, so that a full Redis allows the rest

local function startScan()
  local length, cursor = redis.call('LLEN', KEYS.order), decimal(microsNow()) .. '  '
  coverDue(0)
  local from = math.max(length - NOTED_AT_START, 0)
  if notePage(from, length) < length then -- large payloads
    notePage(length - 1, length)
  end
  redis.call('HSET', KEYS.keyIndex, 'scan', cursor)
  redis.call('HDEL', KEYS.keyIndex, 'unindexed')
  return cursor
end

local function scanPage(cursor)
  local _, at, start, score = string.find(cursor, '^(%d+) (%S*) ')
  local from = resumeRank(score, sub(cursor, at + 1))
  local entries, fields, items = readRange(ranked, from, from + PAGE), {}, {}
  if #entries == 0 then
    return { 'scan', cursor, 'done', 0, items }
  end
  for i, entry in ipairs(entries) do
    fields[i] = tagField(entry)
  end
  local scored = redis.call('ZRANGE', KEYS.timeout, from, from + #entries - 1, 'WITHSCORES')
  for i, key in ipairs(redis.call('HMGET', KEYS.keyIndex, unpack(fields))) do
    if not key then
      local n = #items
      items[n + 1], items[n + 2] = scored[2 * i], entries[i]
    end
  end
  -- An entry's start tells it from the others, and this sorts just after it.
  local member = sub(entries[#entries], 1, 17) .. string.rep(string.char(255), 8)
  return { 'scan', cursor, from + #entries < pending and start .. ' ' .. scored[#scored] .. ' ' .. member or 'done', 0, items }
end

-- Items escape lib/arrivals.lua if the list is evicted, or an older release drops it. Each
-- item has two fields in the index, so a count shows that. A malformed entry may have none.
local function itemsEscaped()
  local state, fields = redis.call('HMGET', KEYS.keyIndex, 'unindexed', 'until', 'scan', 'serial', 'sweep'), redis.call('HLEN', KEYS.keyIndex)
  for i = 1, #state do
    fields = fields - (state[i] and 1 or 0)
  end
  local known, unindexed = state[1], math.max(pending - math.floor(fields / 2), 0)
  if not known then
    redis.call('HSET', KEYS.keyIndex, 'unindexed', unindexed)
  end
  return known and unindexed > tonumber(known)
end

local function unreadPage(after, expected)
  local undecoded = redis.call('ZCOUNT', KEYS.keyUnread, '-inf', after)
  if undecoded > expected then -- a clock went back
    after, undecoded = '0', 0
  end
  local scored = redis.call('ZRANGEBYSCORE', KEYS.keyUnread, '(' .. after, '+inf', 'WITHSCORES', 'LIMIT', '0', PAGE)
  local items, left, serial, bytes, state = {}, {}, after, 0, #scored < 2 * PAGE and 'last' or 'more'
  for i = 1, #scored, 2 do
    if bytes >= MIB or spent >= CALL_BUDGET then
      state = 'more'
      break
    end
    local due = redis.call('HGET', KEYS.keyIndex, 'd' .. scored[i])
    local item, n = due and findByID(due, scored[i]), #items
    if item then
      items[n + 1], items[n + 2], bytes = due, item.entry, bytes + #item.entry
    else
      left[#left + 1] = scored[i]
    end
    serial = scored[i + 1]
  end
  if #left > 0 then
    redis.call('ZREM', KEYS.keyUnread, unpack(left))
    unbindTags(left)
  end
  return { state, after, serial, undecoded, items }
end

local cursor = redis.call('HGET', KEYS.keyIndex, 'scan')
if not cursor then
  return scanPage(startScan())
elseif cursor ~= 'done' then
  return cursor == ARGV[2] and scanPage(cursor) or { 'watch', cursor, '', 0, {} }
elseif not notePages(1) then
  return { 'more', ARGV[3], ARGV[3], tonumber(ARGV[4]), {} }
elseif itemsEscaped() then
  return scanPage(startScan())
end
return unreadPage(ARGV[3], tonumber(ARGV[4]))
