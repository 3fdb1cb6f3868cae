-- Takes entries off the order list, and off the copy of a sort under way. First
-- planRemoval finds each one, while nothing has changed; then unlistPlanned removes
-- them all in one pass; and finishPlan starts the rest that follows a long pass.
--#include marker
--#include order_list
--#include position
--#include sort_debt
--#include turns

-- A removal within this many entries of an end is too cheap to wait for a turn.
local CHEAP_DEPTH = 20000
local CHEAP_SEARCH, MAX_TAIL_SEARCH = 5000, 100000

-- Reads what planning needs, and checks the lists' types.
--   deep      the planned removals that are not cheap
--   searched  the comparisons that a sorted list would have saved
local function newPlan(hasTurn)
  local plan = { setting = orderSetting(), hasTurn = hasTurn, deep = 0, searched = 0 }
  local length, copied = redis.call('LLEN', KEYS.order), redis.call('LLEN', KEYS.sorting)
  plan.order = orderList(length)
  if copied > 0 and plan.setting ~= 'off' then
    plan.cursor = redis.call('LINDEX', KEYS.sorting, 0)
    plan.cursorRank = rankOf(plan.cursor)
    plan.marker, plan.markerIndex = findMarker(plan.order)
    plan.copy = plan.cursorRank and plan.marker and sortedCopy(copied)
  end
  return plan
end

local function needsTurn(outcome)
  return outcome == 'head' or outcome == 'tail'
end

-- Without a turn, a call may pass the list from one end, if the queue is not resting.
local function mayPass(plan, side)
  if plan.hasTurn then
    return true
  elseif plan.free == nil then
    plan.free = turnIsFree()
  end
  return plan.free and (plan.side or side) == side
end

-- Returns the entry's position, 'absent', or 'far' if it may take a whole scan; and
-- whether removing it is cheap. With hurry, it does not look for a deep entry.
local function locateIn(list, entry, rank, firstRank, hurry)
  local short = list.length <= 2 * CHEAP_DEPTH
  local index
  if hurry and not short and depthOf(list, rank - firstRank) > CHEAP_DEPTH then
    index = searchEnd(list, entry, TAIL, NEWEST)
  else
    index = positionOf(list, entry, rank, firstRank, short and 2 * CHEAP_DEPTH or hurry and CHEAP_DEPTH or MAX_TAIL_SEARCH)
  end
  if index then
    return index, depthOf(list, index) <= CHEAP_DEPTH
  end
  return short and 'absent' or 'far', short
end

local function doom(list, entry, rank, place)
  if place == 'far' then
    list.far, list.farSide = entry, rank < list.length / 2 and HEAD or TAIL
  elseif place ~= 'absent' then
    list.doomed[#list.doomed + 1] = place
  end
end

-- Returns 'planned'; 'head' or 'tail' if it takes a turn at a pass from that end; or
-- 'next call' if it needs a scan of its own, and the plan has a scan already.
local function planRemoval(plan, entry)
  if plan.setting == 'off' then
    return 'planned'
  end
  local rank, before = rankOf(entry), spent
  local side = rank < plan.order.length / 2 and 'head' or 'tail'
  local mayScan = plan.order.length <= 2 * CHEAP_DEPTH and not plan.copy or mayPass(plan, side)
  local place, cheap = locateIn(plan.order, entry, rank, 0, not mayScan)
  local searched = place == 'far' and plan.order.length or spent - before

  -- What follows the marker has not been copied, unless it is the cursor.
  local copyPlace, copyCheap = 'absent', true
  if plan.copy and entry == plan.cursor then
    copyPlace = 0
  elseif plan.copy and rank > plan.cursorRank and (type(place) ~= 'number' or place <= plan.markerIndex) then
    copyPlace, copyCheap = locateIn(plan.copy, entry, rank, plan.cursorRank, not mayScan)
  end

  if not (cheap and copyCheap) then
    if not mayScan then
      return side
    elseif plan.far or plan.deep > 0 and (place == 'far' or copyPlace == 'far') then
      return 'next call'
    end
    plan.deep, plan.side, plan.far = plan.deep + 1, side, place == 'far' or copyPlace == 'far'
  end
  -- Searches near the tail come from recent offers, which are back a moment after a sort.
  if plan.order.length > ORDERED_LIMIT and searched > math.max(plan.order.length / 20, CHEAP_SEARCH) then
    plan.searched = plan.searched + searched
  end
  doom(plan.order, entry, rank, place)
  if copyPlace ~= 'absent' then
    doom(plan.copy, entry, rank - plan.cursorRank, copyPlace)
  end
  return 'planned'
end

-- The copy's head must be its first due entry, but what was offered during the sort
-- is at its tail.
local function replaceCursor(successor)
  if successor and redis.call('LINDEX', KEYS.sorting, 0) ~= successor then
    redis.call('LREM', KEYS.sorting, TAIL, successor)
    redis.call('LPUSH', KEYS.sorting, successor)
    redis.call('PEXPIRE', KEYS.sorting, SORT_LIFETIME_MS)
  end
end

-- Removes the planned entries from the timeout set and the lists, after which appended
-- entries have been added to both. Returns the number of list entries that it passed.
local function unlistPlanned(plan, entries, appended)
  local successor, cursorLeaves = nil, false
  if plan.copy then
    local leaving = {}
    for _, entry in ipairs(entries) do
      leaving[entry] = true
    end
    cursorLeaves, successor = leaving[plan.cursor], plan.cursor
    local rank = cursorLeaves and rankOf(plan.cursor)
    while leaving[successor] do
      rank = rank + 1
      successor = ranked(rank, rank)[1]
    end
  end

  redis.call('ZREM', KEYS.timeout, unpack(entries))
  if plan.setting == 'off' then
    dropOrderList()
    return 0
  end
  plan.order.length = plan.order.length + appended
  if not plan.copy then
    return sweepOut(plan.order)
  end
  keepMarker(plan.order, plan.marker, plan.markerIndex, 0)
  local passed = sweepOut(plan.order) + sweepOut(plan.copy)
  if cursorLeaves then
    replaceCursor(successor)
  end
  return passed
end

-- Whether the call should leave its remaining removals to the next.
local function planIsFull(plan)
  return plan.far or spent >= math.max(CALL_BUDGET, plan.deep > 0 and plan.order.length / 2 or 0)
end

-- Takes what unlistPlanned returned, and whether the caller has its next removals at
-- hand. Returns whether a sort is wanted.
local function finishPlan(plan, passed, inBulk)
  if plan.deep > 1 then
    -- A long rest pays only if it lets more removals share the next pass.
    endTurn(passed, (inBulk or planIsFull(plan)) and 1 or math.min(plan.deep, MAX_REST))
  elseif plan.deep == 1 then
    endTurn(passed, plan.far and plan.copy and MAX_REST or 0) -- the sort will spare the others their scans
  end
  if plan.searched == 0 then
    return false
  end
  countSearched(plan.searched)
  return removalsWantASort(redis.call('ZCARD', KEYS.timeout))
end
