-- Takes entries off the order list, and off the copy of a sort under way. First
-- planRemoval finds each one, while nothing has changed; then unlistPlanned removes
-- them all in one walk; and restAfterPlan starts the rest that follows a long walk.
--#include deferred
--#include order_list
--#include position
--#include sort_copy
--#include sort_debt

local CHEAP_SEARCH = 5000

-- Reads what planning needs, and checks the lists' types.
--   caller    set it to respect rests; without it, every removal may walk
--   inBulk    set it if the caller has its next removals at hand
--   deep      the planned removals that are not cheap
--   rest      the microseconds until the next walk, if a removal had to ask
--   searched  the comparisons that a sorted list would have saved
local function newPlan()
  local plan = { setting = orderSetting(), deep = 0, searched = 0 }
  plan.order = orderList(redis.call('LLEN', KEYS.order))
  if plan.setting ~= 'off' then
    local copied = redis.call('LLEN', KEYS.sorting)
    plan.firstCopied = copied > 0 and firstCopiedRank()
    plan.copy, plan.leavingCopy = plan.firstCopied and sortedCopy(copied), {}
  end
  return plan
end

-- When the call began to deal with walks.
local function planTime(plan)
  plan.time = plan.time or microsNow()
  return plan.time
end

local function needsWalk(outcome)
  return outcome == 'head' or outcome == 'tail'
end

-- A call that respects rests walks from one end only, which halves the longest call, and
-- does not overtake edits that wait.
local function mayWalk(plan, side)
  local now = planTime(plan)
  if plan.caller and plan.free == nil then
    local waiting, rest, usable = countDeferred(), restLeft(now, plan.caller)
    plan.free, plan.rest = waiting == 0 and rest == 0, rest
    plan.caller = waiting and usable and plan.caller
  end
  return not plan.caller or plan.free and (plan.side or side) == side
end

-- Returns the entry's position, 'absent', or 'far' if it may take a whole scan; and
-- whether removing it is cheap. With hurry, it does not look for a deep entry.
local function locateIn(list, entry, rank, firstRank, hurry)
  local MAX_TAIL_SEARCH, HURRIED_SEARCH = 100000, 64
  local weight = walkCost(1, #entry)
  local cheapDepth = (hurry and TRIVIAL_WALK or CHEAP_WALK) / weight
  local short = list.length <= 2 * cheapDepth
  local index
  if hurry and depthOf(list, rank - firstRank) > cheapDepth then
    index = searchEnd(list, entry, TAIL, HURRIED_SEARCH)
  else
    index = positionOf(list, entry, rank, firstRank, short and list.length or hurry and cheapDepth or MAX_TAIL_SEARCH / weight)
  end
  if index then
    return index, depthOf(list, index) <= cheapDepth
  end
  return short and 'absent' or 'far', short
end

-- Returns 'planned'; 'head' or 'tail' if it must wait for a walk from that end; or
-- 'next call' if it needs a scan of its own, and the plan has a walk already.
local function planRemoval(plan, entry)
  if plan.setting == 'off' then
    return 'planned'
  end
  local order, rank, before = plan.order, rankOf(entry), spent
  local side = rank < order.length / 2 and 'head' or 'tail'
  local hurry = (plan.copy or walkCost(order.length / 2, #entry) > CHEAP_WALK) and not mayWalk(plan, side)
  local place, cheap = locateIn(order, entry, rank, 0, hurry)
  local searched = place == 'far' and walkCost(order.length, #entry) or spent - before

  -- An entry that is not found in the copy was offered since the sort's last step.
  -- Should the copy have it after all, the sort finds that out.
  local copyPlace, copyCheap = 'absent', true
  if plan.copy and rank >= plan.firstCopied then
    copyPlace, copyCheap = locateIn(plan.copy, entry, rank, plan.firstCopied, hurry)
  end

  if not (cheap and copyCheap) then
    if hurry then
      return side
    elseif plan.deep > 0 and (place == 'far' or order.far) then
      return 'next call'
    end
    plan.deep, plan.side = plan.deep + 1, side
  end
  -- Searches near the tail come from recent offers, which are back a moment after a sort.
  if searched > CHEAP_SEARCH and order.length > ORDERED_LIMIT and searched > walkCost(math.max(order.length / 20, CHEAP_SEARCH), #entry) then
    plan.searched = plan.searched + searched
  end
  plan.entrySize = math.min(plan.entrySize or #entry, #entry)
  if place == 'far' then
    order.far, order.farSide = entry, side == 'head' and HEAD or TAIL
  elseif place ~= 'absent' then
    order.doomed[#order.doomed + 1] = place
  end
  if type(copyPlace) == 'number' then
    plan.copy.doomed[#plan.copy.doomed + 1] = copyPlace
    plan.leavingCopy[#plan.copy.doomed] = entry
  end
  return 'planned'
end

-- Whether the call should leave its remaining removals to the next.
local function planIsFull(plan)
  -- A call that walks may do more than others, or the walks would take most of the time.
  local WALK_BUDGET, BULK_WALK_BUDGET = 1.5 * CALL_BUDGET, 3.5 * CALL_BUDGET
  if plan.deep == 0 then
    return spent >= CALL_BUDGET
  end
  return plan.order.far or spent >= math.max(plan.inBulk and BULK_WALK_BUDGET or WALK_BUDGET, walkCost(plan.order.length / 4, plan.entrySize))
end

-- Removes the planned entries from the timeout set and the lists, after which appended
-- entries have been added to both.
local function unlistPlanned(plan, entries, appended)
  redis.call('ZREM', KEYS.timeout, unpack(entries))
  if plan.setting == 'off' then
    return dropOrderList()
  end
  plan.order.length = plan.order.length + appended
  plan.walked = sweepOut(plan.order)
  if plan.copy and #plan.copy.doomed > 0 then
    redis.call('ZREM', KEYS.sortLate, unpack(plan.leavingCopy))
    plan.walked = plan.walked + sweepOut(plan.copy)
  end
end

-- Takes the caller, or nothing for a bulk edit; and whether collect.lua follows.
local function restAfterPlan(plan, caller, timed)
  -- A rest is one walk long for each removal that shared the walk, within these limits.
  local MIN_REST_FACTOR, MAX_REST_FACTOR = 0.25, 10
  -- Without this, many processes that cancel a little each would never meet, and each walk alone.
  local EXTRA_REST_FACTOR = 4
  if plan.deep == 0 then
    return
  end
  local walk = walkCost(plan.walked, plan.entrySize)
  -- Sharing saves only the walk, and a rest pays only if more removals can share the next.
  local factor = caller and not planIsFull(plan) and math.min(plan.deep + EXTRA_REST_FACTOR, MAX_REST_FACTOR) * walk / (walk + spent) or 0
  local lone = plan.deep == 1 and caller
  if plan.order.far and redis.pcall('HGET', KEYS.sortState, 'goal') == 'sort' then -- the sort will spare the others their scans
    factor, lone = MAX_REST_FACTOR, nil
  end
  plan.rest = startRest(planTime(plan), (walk + spent) / COMPARISONS_PER_MICROSECOND, math.max(factor, MIN_REST_FACTOR), lone, timed)
end

local function planWantsASort(plan)
  if plan.searched == 0 then
    return false
  end
  local earlier = redis.pcall('HGET', KEYS.removals, 'searched')
  noteRemovals('searched', decimal(plan.searched + (type(earlier) == 'string' and tonumber(earlier) or 0)))
  return removalsWantASort(redis.call('ZCARD', KEYS.timeout))
end
