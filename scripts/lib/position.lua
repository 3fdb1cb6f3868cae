-- Finds an entry's position in a list that is mostly in due order. Searching compares
-- entry by entry, whereas reading by position skips whole nodes of the list and is a
-- hundred times cheaper. So this guesses the position from the entry's rank.
--#include cost
--#include lists
--#include range
--#include rank

-- How far from its rank an entry may be, as among ties or when clocks differ.
local MAX_DISPLACEMENT = 128
local NEWEST = 1000
local CLOSE, READ_AHEAD, READ_AHEAD_BYTES = 40, 256, 65536

local function depthOf(list, index)
  return math.min(index, list.length - index)
end

-- Searches one end of the list.
local function searchEnd(list, entry, side, limit)
  local index = list.search(entry, side, limit)
  spend(COMMAND_COST + walkCost(index and (side == HEAD and index or list.length - index) or math.min(limit, list.length), #entry))
  return index or nil
end

-- Reads a few entries. Returns the position of the sought one, or nil and those read.
local function searchWindow(list, entry, from)
  local window = list.range(from, from + READ_AT_ONCE - 1)
  spend(2 * COMMAND_COST + 2 * skipCost(depthOf(list, from), #entry)) -- and once more to remove it
  for i = 1, #window do
    if window[i] == entry then
      spendOnBytes(#window * #entry)
      return from + i - 1
    end
  end
  for i = 1, #window do
    spendOnBytes(#window[i])
  end
  return nil, window
end

-- An interpolation search, which takes the list for a sorted part and an unsorted tail.
-- Returns the position, or nil and where in the sorted part the entry belongs.
local function guess(list, entry, rank, firstRank)
  local MAX_GUESSES, MAX_DISORDERED = 8, 3
  local low, high, disordered = 0, list.length, 0
  local at, lastIndex, lastRank = rank * list.slope, 0, 0
  for _ = 1, MAX_GUESSES do
    local from = math.max(math.min(math.floor(at - READ_AT_ONCE / 2), high - READ_AT_ONCE), low)
    local index, window = searchWindow(list, entry, from)
    if index then
      list.slope = rank > list.length / 8 and index / rank or list.slope
      return index
    end
    local first, last = rankOf(window[1]), rankOf(window[#window])
    if not (first and last) or math.abs(last - first) > MAX_DISPLACEMENT + list.length / 100 then
      high, disordered, at = from, disordered + 1, -1
    else
      first, last = math.min(first, last) - firstRank, math.max(first, last) - firstRank
      local slope = first ~= lastRank and math.max(math.min((from - lastIndex) / (first - lastRank), 2), 0.01) or 1
      lastIndex, lastRank = from, first
      if rank < first then
        high, at = from, from - (first - rank) * slope
      elseif rank > last then
        low, at = from + #window, from + #window - 1 + (rank - last) * slope
      end
      if low >= high or rank >= first and rank <= last then
        return nil, from
      end
    end
    if disordered == MAX_DISORDERED or low >= high or spent > 2 * CALL_BUDGET + walkCost(list.length, #entry) then
      return nil
    end
    at = at >= low and at < high and at or (low + high) / 2
  end
  return nil
end

local function searchAround(list, entry, near, reach)
  for distance = READ_AT_ONCE, reach, READ_AT_ONCE do
    local index = searchWindow(list, entry, math.max(near - distance, 0))
      or near + distance < list.length and searchWindow(list, entry, near + distance)
    if index or spent > 2 * CALL_BUDGET + walkCost(list.length, #entry) then
      return index or nil
    end
  end
  return nil
end

-- A bulk edit goes through the list in due order. Where its entries are close together,
-- one long read finds many, and saves a skip to each.
local function readAhead(list, index)
  local gap = index - (list.lastFound or -CLOSE)
  list.lastFound = index
  if gap > 0 and gap < CLOSE then
    local entries = readRange(list.range, index + 1, math.min(index + 1 + READ_AHEAD, list.length), MIB - READ_AHEAD_BYTES, depthOf(list, index))
    list.ahead = {}
    for i = 1, #entries do
      list.ahead[entries[i]] = index + i
    end
    spend(READ_AHEAD_BYTES / 8)
  end
end

-- Returns the entry's position, or nil if it is neither where its rank suggests, nor
-- near the head, nor within tailWindow of the tail. firstRank is the rank of the
-- list's head, were it sorted.
local function positionOf(list, entry, rank, firstRank, tailWindow)
  if list.length <= NEWEST then
    return searchEnd(list, entry, TAIL, NEWEST)
  end
  local index, near = list.ahead and list.ahead[entry], nil
  if index then
    list.lastFound = index
    spend(COMMAND_COST + skipCost(depthOf(list, index), #entry)) -- to remove it
    return index
  end
  rank = rank - firstRank
  index, near = guess(list, entry, rank, firstRank)
  if index then
    readAhead(list, index)
    return index
  end
  index = searchEnd(list, entry, TAIL, NEWEST)
  if not index and near then
    -- If ranks are far from positions, there is a long tail, and that is likelier.
    index = searchAround(list, entry, near, math.abs(near - rank) <= MAX_DISPLACEMENT and MAX_DISPLACEMENT or 16)
  end
  return index or searchEnd(list, entry, HEAD, NEWEST) or searchEnd(list, entry, TAIL, math.ceil(tailWindow))
end
