-- Counts a call's work, in comparisons of list entries: some 50 to a microsecond. Time
-- would be simpler, but from Redis 7.2 the clock stands still during a script.

local COMPARISONS_PER_MICROSECOND = 50
-- What a call may spend before it leaves the remaining items to the next: about 8 ms.
local CALL_BUDGET = 400000

local spent = 0

local function spend(comparisons)
  spent = spent + comparisons
end

local function spendOnBytes(bytes)
  spent = spent + bytes / 3
end
