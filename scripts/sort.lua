-- One step of putting the order list in due order, so that due entries are at its head
-- and an entry's rank gives its position. The steps copy the timeout set, from the
-- latest due down, and the last swaps the copy in. Any process may run any step.
--
-- The copy's head is the cursor. Whatever follows the marker in the order list was
-- offered since the last step. Adding those gives the copy every entry from the cursor
-- up; if it also has the right length, it holds nothing else. Removals keep both true:
-- see lib/unlist.lua.
--
-- A list that is being rebuilt is sorted at any length, and the last step turns it on.
--
-- ARGV  '1' to start a sort if none is under way; the most pending items that
--       keep offer order
-- Returns 'copying', 'sorted', 'aborted', or 'idle' if no sort is under way.
--#include marker
--#include order_setting
--#include range
--#include rank

local PAGE, MAX_NEW_OFFERS, MARKER_CANDIDATES = 2000, 4000, 100

local setting = orderSetting()
local pending, list = redis.call('ZCARD', KEYS.timeout), orderList(redis.call('LLEN', KEYS.order))
local copied = redis.call('LLEN', KEYS.sorting)

local function abort()
  redis.call('UNLINK', KEYS.sorting, KEYS.sortMarker)
  return 'aborted'
end

-- Java and older releases end a sort when they remove its marker, so that should be an
-- entry that will stay: one due late, but not the newest, which may be a debounce's.
local function pickMarker(candidates)
  local marker, latest = '', -1
  for _, entry in ipairs(candidates) do
    local rank = rankOf(entry) or -1
    if rank > latest and latest < pending / 2 then
      marker, latest = entry, rank
    end
  end
  return marker
end

local function copyNewOffers(offers, cursorRank)
  local later = {}
  for _, entry in ipairs(offers) do
    later[#later + 1] = (rankOf(entry) or -1) > cursorRank and entry or nil
  end
  if #later > 0 then
    copied = redis.call('RPUSH', KEYS.sorting, unpack(later))
  end
end

local function swapIn()
  local ttl = redis.call('PTTL', KEYS.timeout)
  if pending > 0 then
    redis.call('RENAME', KEYS.sorting, KEYS.sorting) -- an ACL must refuse it now or never
    redis.call('UNLINK', KEYS.order) -- frees in the background, as RENAME would not
    redis.call('RENAME', KEYS.sorting, KEYS.order)
  end
  if ttl >= 0 then
    redis.call('PEXPIRE', KEYS.order, math.max(ttl, 1))
  else
    redis.call('PERSIST', KEYS.order)
  end
  if setting == 'rebuilding' then
    redis.call('UNLINK', KEYS.orderSetting)
  end
  redis.call('UNLINK', KEYS.sortMarker)
  redis.pcall('HDEL', KEYS.removals, 'searched')
  return 'sorted'
end

local starting = not redis.call('GET', KEYS.sortMarker)
if starting and ARGV[1] ~= '1' then
  return 'idle'
end
-- A list longer than the set holds payloads that exist nowhere else.
if setting == 'off' or setting == 'on' and pending <= tonumber(ARGV[2]) or list.length > pending then
  return abort()
end

local marker, markerIndex, cursorRank
if starting or copied == 0 then
  marker = pickMarker(readRange(list.range, math.max(list.length - MARKER_CANDIDATES, 0), list.length))
  markerIndex, cursorRank, copied = list.length - 1, pending, 0
else
  marker, markerIndex = findMarker(list)
  cursorRank = rankOf((redis.call('LINDEX', KEYS.sorting, 0)))
end
-- As the first write, SET fails on a full Redis, which has no room for a copy.
if not (marker and cursorRank) or setMarker(marker).err then
  return abort()
end
if copied == 0 then
  redis.call('UNLINK', KEYS.sorting)
end

local offers = readRange(list.range, markerIndex + 1, math.min(markerIndex + 1 + MAX_NEW_OFFERS, list.length))
copyNewOffers(offers, cursorRank)
redis.call('PEXPIRE', KEYS.sorting, SORT_LIFETIME_MS)
if markerIndex + 1 + #offers < list.length then
  setMarker(offers[#offers])
  return 'copying'
elseif copied ~= pending - cursorRank then
  return abort()
end

-- The last page is a long one, to keep the cursor clear of what falls due. Other pages
-- grow with the offers, which would otherwise outrun the sort.
local page = readRange(function(from, to)
  return redis.call('ZREVRANGE', KEYS.timeout, from, to)
end, copied, cursorRank < 1.5 * PAGE and pending or copied + math.min(PAGE + #offers, cursorRank - PAGE / 2))
if #page > 0 then
  redis.call('LPUSH', KEYS.sorting, unpack(page))
end
if #page == cursorRank then
  return swapIn()
end
redis.call('PEXPIRE', KEYS.sorting, SORT_LIFETIME_MS)

if #offers > 0 and (rankOf(marker) or -1) < pending / 10 then
  offers[#offers + 1] = marker
  marker = pickMarker(offers)
  setMarker(marker)
end
if marker ~= '' then
  list.remove(TAIL, marker)
  redis.call('RPUSH', KEYS.order, marker)
end
return 'copying'
