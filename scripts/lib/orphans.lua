-- An orphan is an entry of the order list that the timeout set lacks, as after an eviction.
-- The list may hold the only copy of its payload.
--#include clock
--#include lists
--#include range

-- Redis skips to each page from an end of the list, so a page has one more entry for so many skipped.
local AUDIT_PAGE, SKIPPED_PER_AUDITED = 2000, 500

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
