-- Says what the order list costs those who remove from it.
--
-- ARGV  the caller's clock
-- Returns {the microseconds that a walk to its middle would take, the percentage of Redis's
-- time that walks have lately taken}.
--#include cost
--#include rests

local SAMPLES = 9

local length, sizes = redis.call('LLEN', KEYS.order), {}
for i = 1, SAMPLES do
  sizes[i] = #(redis.call('LINDEX', KEYS.order, math.floor(length * i / (SAMPLES + 1))) or '')
end
table.sort(sizes)
local walk = walkCost(length / 2, sizes[(SAMPLES + 1) / 2]) / COMPARISONS_PER_MICROSECOND
return { math.floor(walk), math.floor(100 * loadAt(microsNow()) / LOAD_MEMORY) }
