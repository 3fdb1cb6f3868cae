-- An orphan is an entry of the order list that the timeout set lacks, as after an eviction.
-- The list may hold the only copy of its payload.
--#include clock
--#include lists
--#include range

-- Redis skips to each page from an end of the list, so a page has one more entry for so many skipped.
local AUDIT_PAGE, SKIPPED_PER_AUDITED = 2000, 500

-- Reports true only if the timeout set has all of the entries. Adding those that it lacks, and
-- taking them off again, costs half as much as a ZSCORE for each.
local function allPending(entries)
  if redis.call('ZCOUNT', KEYS.timeout, '+inf', '+inf') > 0 then
    return false
  end
  for first = 1, #entries, AUDIT_PAGE do
    local scored = {}
    for i = 1, math.min(AUDIT_PAGE, #entries - first + 1) do
      scored[2 * i - 1], scored[2 * i] = '+inf', entries[first + i - 1]
    end
    local added = redis.pcall('ZADD', KEYS.timeout, 'NX', unpack(scored))
    if added ~= 0 then
      if type(added) == 'number' then
        redis.call('ZREMRANGEBYRANK', KEYS.timeout, -added, '-1')
      end
      return false
    end
  end
  return true
end

-- Reads one page of the order list, which ends before stop. Removals only shift entries
-- towards the head, so pages that go in that direction miss none. With mend, it sets the
-- orphans aside. Returns the lowest position read, the number of orphans, and the other entries.
local function auditPage(stop, mend)
  local length = redis.call('LLEN', KEYS.order)
  stop = (stop < 0 or stop > length) and length or stop
  local depth = math.min(stop, length - stop)
  local page = readRange(function(from, to)
    local chunk, reversed = redis.call('LRANGE', KEYS.order, stop - 1 - to, stop - 1 - from), {}
    for i = 1, #chunk do
      reversed[i] = chunk[#chunk + 1 - i]
    end
    return reversed
  end, 0, math.min(stop, AUDIT_PAGE + math.floor(depth / SKIPPED_PER_AUDITED)), 0, depth)

  if mend and allPending(page) then
    return stop - #page, 0, page
  end
  local pending, orphans, now = {}, {}, decimal(math.floor(microsNow() / 1000))
  for i, entry in ipairs(page) do
    if redis.call('ZSCORE', KEYS.timeout, entry) then
      pending[#pending + 1] = entry
    else
      orphans[#orphans + 1] = stop - i
      if mend then
        redis.call('ZADD', KEYS.setAside, now, entry)
      end
    end
  end
  if mend and #orphans > 0 then
    local list = orderList(length)
    list.doomed = orphans
    sweepOut(list)
  end
  return stop - #page, #orphans, pending
end
