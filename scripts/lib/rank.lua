-- Finds places in the timeout set.

local function ranked(from, to)
  return redis.call('ZRANGE', KEYS.timeout, from, to)
end

local function rankOf(entry)
  return redis.call('ZRANK', KEYS.timeout, entry)
end

-- The lowest score as Redis prints it, or nil if the set is empty.
local function headScore()
  return redis.call('ZRANGE', KEYS.timeout, '0', '0', 'WITHSCORES')[2]
end

-- Redis orders ties by bytes, whereas Lua's < follows the server's locale.
local function sortsAfter(a, b)
  if a == b then
    return false
  end
  for i = 1, math.min(#a, #b) do
    local x, y = string.byte(a, i), string.byte(b, i)
    if x ~= y then
      return x > y
    end
  end
  return #a > #b
end

-- The first rank that follows (score, member), which need not be in the set; the
-- element at that rank, if it has the same score; and the bytes that were read.
local function rankAfter(score, member)
  local low = redis.call('ZCOUNT', KEYS.timeout, '-inf', '(' .. score)
  local high = redis.call('ZCOUNT', KEYS.timeout, '-inf', score)
  local tied, bytes = nil, 0
  while low < high do
    local middle = math.floor((low + high) / 2)
    local element = ranked(middle, middle)[1]
    bytes = bytes + #element
    if sortsAfter(element, member) then
      high, tied = middle, element
    else
      low = middle + 1
    end
  end
  return low, tied, bytes
end

-- The rank at which a scan resumes. A cursor with no score is the start.
local function resumeRank(score, member)
  if score == '' then
    return 0
  end
  return (rankAfter(score, member))
end
