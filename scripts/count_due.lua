-- Counts pending items by due time, at one instant.
--
-- ARGV  times, in rising order
-- Returns, for each time, the number of items that are due before it; then the number
-- of all.

local counts = {}
for i, time in ipairs(ARGV) do
  counts[i] = redis.call('ZCOUNT', KEYS.timeout, '-inf', '(' .. time)
end
counts[#counts + 1] = redis.call('ZCARD', KEYS.timeout)
return counts
