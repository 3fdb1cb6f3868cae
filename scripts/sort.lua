-- One step of putting a long order list in due order, so that due entries are
-- at its head. The steps copy the timeout set, from the latest due down, and
-- the last swaps the copy in. Any process may run any step.
--
-- The copy's head is the cursor. The marker is an entry kept at the order
-- list's tail, so whatever follows it was offered since the last step. Adding
-- those gives the copy every entry from the cursor up; if it also has the right
-- length, it holds nothing else.
--
-- ARGV  '1' to start a sort if none is under way; the most pending items that
--       keep offer order
-- Returns 'copying', 'sorted', 'aborted', or 'idle' if no sort is under way.
--#include range

local PAGE, MAX_NEW_OFFERS, MARKER_CANDIDATES = 2000, 4000, 100
local LIFETIME_MS = 30000

local function listed(from, to)
  return redis.call('LRANGE', KEYS.order, from, to)
end

local function rankOf(entry)
  return redis.call('ZRANK', KEYS.timeout, entry)
end

local function abort()
  redis.call('UNLINK', KEYS.sorting, KEYS.sortMarker)
  return 'aborted'
end

-- Of the newest entries, the one that will stay longest.
local function pickMarker(length)
  local marker, latest = nil, -1
  for _, entry in ipairs(readRange(listed, math.max(length - MARKER_CANDIDATES, 0), length)) do
    local rank = rankOf(entry)
    if rank and rank > latest then
      marker, latest = entry, rank
    end
  end
  return marker
end

-- Returns false unless it could read every entry after the marker.
local function copyNewOffers(markerIndex, length, cursorRank)
  local offers = readRange(listed, markerIndex + 1, length)
  for _, entry in ipairs(offers) do
    if (rankOf(entry) or -1) > cursorRank then
      redis.call('RPUSH', KEYS.sorting, entry)
    end
  end
  return #offers == length - markerIndex - 1
end

local function swapIn()
  local ttl = redis.call('PTTL', KEYS.order)
  redis.call('RENAME', KEYS.sorting, KEYS.sorting) -- an ACL must refuse it now or never
  redis.call('UNLINK', KEYS.order, KEYS.sortMarker) -- frees in the background, as RENAME would not
  redis.call('RENAME', KEYS.sorting, KEYS.order)
  if ttl >= 0 then
    redis.call('PEXPIRE', KEYS.order, math.max(ttl, 1))
  else
    redis.call('PERSIST', KEYS.order)
  end
  return 'sorted'
end

local pending, length = redis.call('ZCARD', KEYS.timeout), redis.call('LLEN', KEYS.order)
redis.call('LLEN', KEYS.sorting)
local marker = redis.call('GET', KEYS.sortMarker)
local starting = not marker
if starting and ARGV[1] ~= '1' then
  return 'idle'
end
-- A list longer than the set holds payloads that exist nowhere else.
if pending <= tonumber(ARGV[2]) or length > pending then
  return abort()
end

marker = marker or pickMarker(length)
-- As the first write, SET fails on a full Redis, which has no room for a copy.
if not marker or redis.pcall('SET', KEYS.sortMarker, marker, 'PX', LIFETIME_MS).err then
  return abort()
end

local cursorRank = pending
if starting then
  redis.call('UNLINK', KEYS.sorting)
else
  local cursor = redis.call('LINDEX', KEYS.sorting, 0)
  local markerIndex = redis.call('LPOS', KEYS.order, marker, 'RANK', -1, 'MAXLEN', MAX_NEW_OFFERS)
  cursorRank = cursor and rankOf(cursor)
  if not (cursorRank and markerIndex and copyNewOffers(markerIndex, length, cursorRank))
    or redis.call('LLEN', KEYS.sorting) ~= pending - cursorRank then
    return abort()
  end
end

-- The last page is a long one, to keep the cursor clear of what falls due.
local copied = pending - cursorRank
local page = readRange(function(from, to)
  return redis.call('ZREVRANGE', KEYS.timeout, from, to)
end, copied, cursorRank < 1.5 * PAGE and pending or copied + PAGE)
if #page > 0 then
  redis.call('LPUSH', KEYS.sorting, unpack(page))
end
if #page == cursorRank then
  return swapIn()
end

redis.call('PEXPIRE', KEYS.sorting, LIFETIME_MS)
redis.call('LREM', KEYS.order, -1, marker)
redis.call('RPUSH', KEYS.order, marker)
return 'copying'
