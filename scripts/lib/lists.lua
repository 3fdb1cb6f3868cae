-- The order list, and the copy that a sort makes of it, behind one set of functions.
-- A list's removals are planned in doomed and far, and carried out by sweepOut.

local function openList(commands, length)
  commands.length, commands.doomed, commands.slope = length, {}, 1
  return commands
end

local function orderList(length)
  return openList({
    range = function(from, to) return redis.call('LRANGE', KEYS.order, from, to) end,
    search = function(entry, side, limit) return redis.call('LPOS', KEYS.order, entry, 'RANK', side, 'MAXLEN', limit) end,
    set = function(index, value) return redis.call('LSET', KEYS.order, index, value) end,
    remove = function(count, value) return redis.call('LREM', KEYS.order, count, value) end,
  }, length)
end

local function sortedCopy(length)
  return openList({
    range = function(from, to) return redis.call('LRANGE', KEYS.sorting, from, to) end,
    search = function(entry, side, limit) return redis.call('LPOS', KEYS.sorting, entry, 'RANK', side, 'MAXLEN', limit) end,
    set = function(index, value) return redis.call('LSET', KEYS.sorting, index, value) end,
    remove = function(count, value) return redis.call('LREM', KEYS.sorting, count, value) end,
  }, length)
end

local HEAD, TAIL = 1, -1

-- Removes the entries at the positions in list.doomed, and then list.far, whose
-- position is unknown. Entries may have been appended, if length counts them.
-- Returns the number of entries that it had to walk over.
--
-- Redis cannot remove by position, but it can blank positions and then remove all the
-- blanks in one walk from each end. The walks stop at the widest gap.
local function sweepOut(list)
  local doomed, length = list.doomed, list.length
  table.sort(doomed)
  local fromHead, widest = 0, doomed[1] or length
  for i, index in ipairs(doomed) do
    list.set(index < length / 2 and index or index - length, '')
    local gap = (doomed[i + 1] or length) - index
    if gap > widest then
      fromHead, widest = i, gap
    end
  end
  if fromHead > 0 then
    list.remove(fromHead, '')
  end
  if fromHead < #doomed then
    list.remove(fromHead - #doomed, '')
  end
  if list.far then
    list.remove(list.farSide or HEAD, list.far)
  end
  return length - widest + (list.far and length / 2 or 0)
end
