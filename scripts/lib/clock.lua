-- Redis's clock in microseconds. Where an ACL denies TIME, the caller's clock,
-- which is ARGV[1] of every script that calls this, stands in.
local function microsNow()
  local time = redis.pcall('TIME')
  if time.err then
    return tonumber(ARGV[1])
  end
  return time[1] * 1000000 + time[2]
end

-- Lua's own conversion keeps only 14 digits.
local function decimal(number)
  return string.format('%.0f', number)
end

-- A score as a number. The tonumber of miniredis cannot read one printed as 4e+12.
local function scoreValue(score)
  return score + 0
end
