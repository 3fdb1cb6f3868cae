-- Counts a call's work, in comparisons of list entries: some 50 to a microsecond. Time
-- would be simpler, but from Redis 7.2 the clock stands still during a script.

local COMPARISONS_PER_MICROSECOND = 50
-- What a call may spend before it leaves the remaining items to the next: about 8 ms.
local CALL_BUDGET = 400000

local COMMAND_COST = 150

local spent = 0

local function spend(comparisons)
  spent = spent + comparisons
end

local function spendOnBytes(bytes)
  spent = spent + bytes / 3
end

-- Redis keeps a list in nodes of up to 8 KiB. A walk reads every entry, and waits for
-- memory at each one that is large.
local function walkCost(entries, entrySize)
  return entries * math.min(1 + entrySize / 256, 10)
end

-- To reach a position it skips whole nodes, which saves little if each holds few entries.
local function skipCost(entries, entrySize)
  return entries * math.min(entrySize / 8192, 1) * 0.7
end
