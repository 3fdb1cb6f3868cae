-- Takes due entries off the order list without one LREM for each:
-- it finds their positions first, then removes them all in one walk.
--#include lists
--#include range

-- The second is also the most comparisons that one call spends on searches.
local HEAD_WINDOW, TAIL_WINDOW = 500, 100000
-- Reading an entry into Lua costs as much as this many comparisons by LPOS, so
-- a long sweep pays only when at least as many entries are sought.
local SWEEP_COST = 16
local MAX_SWEEP, NEIGHBOURS = 16000, 64

local function listed(from, to)
  return redis.call('LRANGE', KEYS.order, from, to)
end

-- Searches both ends of the list. Returns the position, if found, and the cost.
local function searchEnds(entry, headWindow, tailWindow, length)
  local index = redis.call('LPOS', KEYS.order, entry, 'MAXLEN', headWindow)
  if index or length <= headWindow then
    return index, index or length
  end
  index = redis.call('LPOS', KEYS.order, entry, 'RANK', '-1', 'MAXLEN', tailWindow)
  return index, headWindow + (index and length - index or math.min(length, tailWindow))
end

-- Locates as many of the due entries, from the first on, as the budget allows.
--   count     how many may move; the list may lack some of them
--   inOrder   how many of those are the list's head, in the same order
--   at        the positions of the others
--   far       an entry that only a scan of the whole list can find
--   stop      'missed' at such an entry without mayScan, 'spent' if out of budget
--   cost      the work done, in comparisons
--   depth     the most expensive single search
local function locate(due, length, mayScan)
  local found = { count = #due, inOrder = 0, at = {}, stop = '', cost = 0, depth = 0 }
  local head, inOrder, at = readRange(listed, 0, #due), 0, found.at
  while inOrder < #due and head[inOrder + 1] == due[inOrder + 1] do
    inOrder = inOrder + 1
  end
  found.inOrder = inOrder
  if inOrder == #due then
    return found
  end

  local sought, missing = {}, #due - inOrder
  for i = inOrder + 1, #due do
    sought[due[i]] = i
  end
  local function recognize(chunk, start)
    for j = 1, #chunk do
      local i = sought[chunk[j]]
      if i and not at[i] then
        at[i], missing = start + j - 1, missing - 1
      end
    end
  end
  recognize(head, 0)

  -- Items that fall due together were mostly offered close together, so from one
  -- of them a sweep towards the tail meets others, until a gap wears it out.
  local budget, swept, sweptFrom = { bytes = 2 * MIB }, 0, length
  local function sweep(hit, gap)
    local from = math.max(hit - NEIGHBOURS, 0)
    local to = from < sweptFrom and sweptFrom or length
    for chunk, start in chunks(listed, from, math.min(to, from + MAX_SWEEP - swept), budget) do
      local before = missing
      recognize(chunk, start)
      swept, hit = swept + #chunk, missing < before and math.max(hit, start) or hit
      if missing == 0 or start > hit + gap then
        return
      end
    end
    sweptFrom = math.min(sweptFrom, from)
  end

  for i = inOrder + 1, #due do
    if not at[i] then
      local window = TAIL_WINDOW - found.cost
      if window <= 0 then
        found.count, found.stop = i - 1, 'spent'
        break
      end
      local index, cost = searchEnds(due[i], #due + HEAD_WINDOW, window, length)
      found.cost, found.depth = found.cost + cost, math.max(found.depth, cost)
      missing = missing - 1
      if index then
        at[i] = index
        if missing >= SWEEP_COST and cost <= MAX_SWEEP then
          sweep(index, MAX_SWEEP)
        elseif missing > 0 and cost > 2 * NEIGHBOURS * SWEEP_COST then
          sweep(index, NEIGHBOURS)
        end
      elseif length > window then
        if window < TAIL_WINDOW then
          found.count, found.stop = i - 1, 'spent'
        elseif mayScan then
          found.count, found.far = i, due[i]
        else
          found.count, found.stop = i - 1, 'missed'
        end
        break
      end
    end
  end
  found.cost = found.cost + swept * SWEEP_COST
  return found
end

-- Removes what locate found, and keeps the order of the rest.
local function unlist(found, length)
  if found.inOrder == found.count then
    return redis.call('LTRIM', KEYS.order, found.count, '-1')
  end
  local doomed, trimmed = {}, found.inOrder
  for i = found.inOrder + 1, found.count do
    if found.at[i] then
      doomed[found.at[i]] = true
    end
  end
  while doomed[trimmed] do
    doomed[trimmed], trimmed = nil, trimmed + 1
  end

  local list = orderList(length)
  for index in pairs(doomed) do
    list.doomed[#list.doomed + 1] = index
  end
  list.far = found.far

  if trimmed > 0 then
    redis.call('LTRIM', KEYS.order, trimmed, '-1')
    list.length = length - trimmed
    for i, index in ipairs(list.doomed) do
      list.doomed[i] = index - trimmed
    end
  end
  sweepOut(list)
end
