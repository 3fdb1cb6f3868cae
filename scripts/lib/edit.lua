-- Adds and removes pending items.
--#include announce
--#include offer_keys

-- A script stops taking on removals after this many list comparisons.
local MAX_COMPARISONS = 200000
local HEAD_WINDOW, TAIL_WINDOW = 500, 20000

local function checkTypes()
  redis.call('LLEN', KEYS.order)
  redis.call('LLEN', KEYS.sorting)
  checkIndexTypes()
end

-- The LREM direction that reaches an entry soonest, and a bound on the cost.
-- Recent offers are near the tail whatever their rank; for the others, rank is
-- the best guess at position.
local function approach(position, length, rank)
  local index = position(1, HEAD_WINDOW)
  if index then
    return 1, 2 * index + 1
  end
  index = position(-1, TAIL_WINDOW)
  if index then
    return -1, HEAD_WINDOW + 2 * (length - index)
  end
  return rank < length / 2 and 1 or -1, length
end

-- Without this, a sort would find its copy stale and give up.
local function removeFromCopy(item)
  local cursor = redis.call('LINDEX', KEYS.sorting, 0)
  local cursorRank = cursor and redis.call('ZRANK', KEYS.timeout, cursor)
  if not cursorRank or item.rank < cursorRank then
    return 0
  end
  local direction, cost = approach(function(from, window)
    return redis.call('LPOS', KEYS.sorting, item.entry, 'RANK', from, 'MAXLEN', window)
  end, redis.call('LLEN', KEYS.sorting), item.rank - cursorRank)
  redis.call('LREM', KEYS.sorting, direction, item.entry)
  return cost
end

-- Removes a found item and returns the cost in comparisons, bytes included.
local function removeItem(item)
  item.rank = redis.call('ZRANK', KEYS.timeout, item.entry)
  local copyCost = removeFromCopy(item)
  local direction, cost = approach(function(from, window)
    return redis.call('LPOS', KEYS.order, item.entry, 'RANK', from, 'MAXLEN', window)
  end, redis.call('LLEN', KEYS.order), item.rank)
  redis.call('LREM', KEYS.order, direction, item.entry)
  redis.call('ZREM', KEYS.timeout, item.entry)
  unbindTag(item.tag)
  return 1000 + cost + copyCost + #item.entry / 4
end
