-- Reserves the next turn at a pass over the order list.
--
-- ARGV  the caller's clock
-- Returns the microseconds until that turn.
--#include turns

local now, nextTurn, length = readTurns()
local turn = math.max(nextTurn, now)
writeTurns(turn + length, length)
return turn - now
