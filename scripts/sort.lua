-- One step of putting the order list in due order, so that due entries are at its head
-- and an entry's rank gives its position. The steps copy the timeout set, from the
-- latest due down, and the last swaps the copy in. Any process may run any step.
--
-- Others offer and remove meanwhile. Each step first reads what was offered since the
-- last. An offer that belongs in the part already copied is late: it goes to the copy's
-- tail, and into a sorted set of late entries. The copy then has every pending entry above
-- the cursor, and if it has just that length it holds nothing else. Go's removals take
-- their entries off the copy. Java's leave them, and the next step looks for those.
--
-- The swap would drop entries that only the list has, so the list is searched for them
-- first. Its length proves nothing, since it may lack others. A list that is being rebuilt
-- is sorted at any length, and the last step turns it on.
--
-- The state is a hash:
--   unaudited     the position below which orphans may be left
--   doubles       by how much the list was still too long after that search
--   largest       the size of the largest entry that has been read from the list
--   goal          'sort', or 'mend' to stop after that search
--   score, entry  the cursor: the latest entry that is not yet copied
--   markers       how many of the list's entries that were read last are in 1, 2, ...
--
-- ARGV  the caller's clock; the goal of a sort to start if none is under way, or ''; the
--       most pending items that keep offer order
-- Returns 'copying', 'sorted', 'aborted', or 'idle' if no sort is under way.
--#include arrivals
--#include cost
--#include order_setting
--#include sort_copy
--#include orphans

local PAGE, MAX_NEW_OFFERS, MAX_ARGUMENTS, LIFETIME_MS = 2000, 4000, 4000, 30000
local MARKERS, MARKER_BYTES = 16, 262144
-- Beyond this many entries that Java has removed, starting again is cheaper.
local MAX_STALE = 5000

local setting = orderSetting()
local pending, list = redis.call('ZCARD', KEYS.timeout), orderList(redis.call('LLEN', KEYS.order))
local copy = sortedCopy(redis.call('LLEN', KEYS.sorting))

local function abort()
  dropSort()
  return 'aborted'
end

local function goOn()
  redis.call('PEXPIRE', KEYS.sorting, LIFETIME_MS)
  redis.call('PEXPIRE', KEYS.sortLate, LIFETIME_MS)
  return 'copying'
end

-- Anyone may remove a marker, so there are several. '' stands for the list's start.
local function setMarkers(unread)
  local fields, count, bytes = {}, 0, 0
  while count < MARKERS and count <= unread and bytes < MARKER_BYTES do
    count = count + 1
    local entry = count <= unread and redis.call('LINDEX', KEYS.order, unread - count) or ''
    fields[2 * count - 1], fields[2 * count], bytes = count, entry, bytes + #entry
  end
  redis.call('HSET', KEYS.sortState, 'markers', count, unpack(fields))
end

-- The first position that no step has read, or nil if every marker is gone.
local function firstUnread(markers)
  for n = 1, markers do
    local marker = redis.call('HGET', KEYS.sortState, n)
    local index = marker == '' and -1 or rankOf(marker) and list.search(marker, TAIL, 0)
    if index then
      return index + 1
    end
  end
  return nil
end

local function copyLate(offers, firstCopied)
  local late, scored = {}, {}
  for _, entry in ipairs(offers) do
    if (rankOf(entry) or -1) >= firstCopied then
      late[#late + 1] = entry
      scored[2 * #late - 1], scored[2 * #late] = redis.call('ZSCORE', KEYS.timeout, entry), entry
    end
  end
  if #late > 0 then
    copy.length = redis.call('RPUSH', KEYS.sorting, unpack(late))
  end
  for i = 1, #scored, MAX_ARGUMENTS do
    redis.call('ZADD', KEYS.sortLate, unpack(scored, i, math.min(i + MAX_ARGUMENTS - 1, #scored)))
  end
end

-- How many late entries are due before a pending one that is not late.
local function lateBefore(entry)
  local score = redis.call('ZSCORE', KEYS.timeout, entry)
  redis.call('ZADD', KEYS.sortLate, score, entry)
  local count = redis.call('ZRANK', KEYS.sortLate, entry)
  redis.call('ZREM', KEYS.sortLate, entry)
  return count
end

-- An entry is stale if the copy has it and the timeout set does not. An entry that follows
-- a stale one in due order has more copied entries before it than its rank allows. Returns
-- the first such position in low..high-1, or any position with a stale entry and that entry.
local function bisect(low, high, entryAt, copiedBefore, firstCopied)
  while low < high do
    local middle = math.floor((low + high) / 2)
    local entry = entryAt(middle)
    local rank = rankOf(entry)
    spend(8 * COMMAND_COST + skipCost(math.min(middle, copy.length - middle), #entry))
    if not rank then
      return middle, entry
    elseif copiedBefore(middle, entry) > rank - firstCopied then
      high = middle
    else
      low = middle + 1
    end
  end
  return low
end

local function copiedAt(index)
  return redis.call('LINDEX', KEYS.sorting, index)
end

local function lateAt(index)
  return redis.call('ZRANGE', KEYS.sortLate, index, index)[1]
end

-- Removes one stale entry, and reports whether it found one.
local function removeStale(firstCopied)
  local late = redis.call('ZCARD', KEYS.sortLate)
  local sorted = copy.length - late
  local index, stale = 0, copiedAt(0) -- transfer takes from there
  if rankOf(stale) then
    index, stale = bisect(0, sorted, copiedAt, function(i, entry) return i + lateBefore(entry) end, firstCopied)
  end
  if not stale then -- it is among the late entries between two sorted ones
    local gap = index
    local low, high = gap > 0 and lateBefore(copiedAt(gap - 1)) or 0, gap < sorted and lateBefore(copiedAt(gap)) or late
    stale = select(2, bisect(low, high, lateAt, function(i) return gap + i end, firstCopied))
    index = sorted
  end
  if not stale then
    return false
  end
  redis.call('ZREM', KEYS.sortLate, stale)
  local removed = copy.remove(index < sorted / 2 and HEAD or TAIL, stale)
  spend(4 * COMMAND_COST + walkCost(math.min(index, copy.length - index), #stale))
  copy.length = copy.length - removed
  return removed > 0
end

local function swapIn()
  local ttl = redis.call('PTTL', KEYS.timeout)
  if pending > 0 then
    redis.call('RENAME', KEYS.sorting, KEYS.sorting) -- an ACL must refuse it now or never
    noteArrivals()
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
  dropSort()
  redis.pcall('HDEL', KEYS.removals, 'searched')
  return 'sorted'
end

local state = redis.call('HMGET', KEYS.sortState, 'goal', 'unaudited', 'doubles', 'markers', 'largest')
local goal, unaudited, doubles, markers = state[1] or ARGV[2], tonumber(state[2] or '-1'), tonumber(state[3] or '0'), tonumber(state[4] or '0')
local largest = tonumber(state[5] or '1')

local function noteSizes(entries)
  for i = 1, #entries do
    largest = #entries[i] > largest and #entries[i] or largest
  end
  redis.call('HSET', KEYS.sortState, 'largest', largest)
end

if goal == '' then
  return 'idle'
end
-- As the first write, HSET fails on a full Redis, which has no room for a copy.
if setting == 'off' or type(redis.pcall('HSET', KEYS.sortState, 'goal', goal)) ~= 'number' then
  return abort()
end
redis.call('PEXPIRE', KEYS.sortState, LIFETIME_MS)

if markers == 0 then
  local willSwap = goal == 'sort' and (setting ~= 'on' or pending > tonumber(ARGV[3]))
  if list.length > (willSwap and 0 or pending) and unaudited ~= 0 then
    local lowest, _, entries = auditPage(unaudited, true)
    noteSizes(entries)
    redis.call('HSET', KEYS.sortState, 'unaudited', lowest)
    return goOn()
  elseif goal == 'mend' then
    dropSort()
    return 'sorted'
  elseif not willSwap then
    return abort()
  end
  doubles, copy.length = math.max(list.length - pending, 0), 0
  redis.call('UNLINK', KEYS.sorting, KEYS.sortLate)
  redis.call('HSET', KEYS.sortState, 'doubles', doubles)
end

local unread = markers == 0 and list.length or firstUnread(markers)
if not unread or list.length - pending > doubles then
  return abort()
end
local firstCopied = firstCopiedRank() or pending
local offers = readRange(list.range, unread, math.min(unread + MAX_NEW_OFFERS, list.length))
noteSizes(offers)
copyLate(offers, firstCopied)
setMarkers(unread + #offers)
if unread + #offers < list.length then
  return goOn()
end

local stale = copy.length - (pending - firstCopied)
if stale < 0 or stale > MAX_STALE then
  return abort()
end
for _ = 1, stale do
  if spent >= CALL_BUDGET then
    return goOn()
  elseif not removeStale(firstCopied) then
    return abort()
  end
end

local function latest(from, to)
  return redis.call('ZREVRANGE', KEYS.timeout, from, to)
end

-- Pages grow with the offers, which would otherwise outrun the sort. If the list has every
-- entry, their sizes are known, and a page of small ones takes one read.
local size = math.min(PAGE + #offers, pending - copy.length)
local isSmall = size > 0 and state[5] and list.length == pending and doubles == 0 and largest * size <= MIB
local page = isSmall and latest(copy.length, copy.length + size - 1) or readRange(latest, copy.length, copy.length + size)
if #page > 0 then
  redis.call('LPUSH', KEYS.sorting, unpack(page))
end
if #page == firstCopied then
  return swapIn()
end
local cursor = redis.call('ZRANGE', KEYS.timeout, firstCopied - #page - 1, firstCopied - #page - 1, 'WITHSCORES')
redis.call('HSET', KEYS.sortState, 'entry', cursor[1], 'score', cursor[2])
return goOn()
