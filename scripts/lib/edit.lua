-- Adds and removes pending items. KEYS: 1 timeout set, 2 order list, 3 and 4
-- the index of offer keys, 5 the order list's sorted copy, if one is under way.
--#include announce
--#include offer_keys

-- A script stops taking on removals after this many list comparisons.
local MAX_COMPARISONS = 200000
local HEAD_WINDOW, TAIL_WINDOW = 500, 20000

local function checkTypes()
  redis.call('LLEN', KEYS[2])
  redis.call('LLEN', KEYS[5])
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
  local cursor = redis.call('LINDEX', KEYS[5], 0)
  local cursorRank = cursor and redis.call('ZRANK', KEYS[1], cursor)
  if not cursorRank or item.rank < cursorRank then
    return 0
  end
  local direction, cost = approach(function(from, window)
    return redis.call('LPOS', KEYS[5], item.entry, 'RANK', from, 'MAXLEN', window)
  end, redis.call('LLEN', KEYS[5]), item.rank - cursorRank)
  redis.call('LREM', KEYS[5], direction, item.entry)
  return cost
end

-- Removes a found item and returns the cost in comparisons, bytes included.
local function removeItem(item)
  item.rank = redis.call('ZRANK', KEYS[1], item.entry)
  local copyCost = removeFromCopy(item)
  local direction, cost = approach(function(from, window)
    return redis.call('LPOS', KEYS[2], item.entry, 'RANK', from, 'MAXLEN', window)
  end, redis.call('LLEN', KEYS[2]), item.rank)
  redis.call('LREM', KEYS[2], direction, item.entry)
  redis.call('ZREM', KEYS[1], item.entry)
  unbindTag(item.tag)
  return 1000 + cost + copyCost + #item.entry / 4
end
