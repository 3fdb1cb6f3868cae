-- A pass over a long order list costs the same for one removal as for a hundred. So
-- after one the queue rests while more gather, and processes take turns. The hash of
-- removals has the time of the next free turn and a turn's length, in microseconds.
--#include clock
--#include cost

local MAX_REST = 10
-- A turn is longer than its call, so that other clients of Redis get their share.
local TURN_PER_PASS, TURN_PER_SEARCH = 2.4, 1.5
local MAX_WAIT, REMOVALS_LIFETIME_MS = 5000000, 60000

-- Returns now, the next free turn and a turn's length.
local function readTurns()
  local now, fields = microsNow(), redis.pcall('HMGET', KEYS.removals, 'next-turn', 'turn-length')
  return now, math.min(tonumber(fields[1] or '0'), now + MAX_WAIT), tonumber(fields[2] or '0')
end

-- Turns only spread the load, so no error here may fail a removal.
local function writeTurns(nextTurn, length)
  redis.pcall('HDEL', KEYS.removals, '') -- a removal first, so that a full Redis allows the rest
  if type(redis.pcall('HSET', KEYS.removals, 'next-turn', decimal(nextTurn), 'turn-length', decimal(length))) == 'number' then
    redis.call('PEXPIRE', KEYS.removals, REMOVALS_LIFETIME_MS)
  end
end

local function turnIsFree()
  local now, nextTurn = readTurns()
  return nextTurn <= now
end

-- Starts a rest of so many passes, after a call that passed so many entries. With no
-- rest, as for a call that nobody shared, the next call may follow at once.
local function endTurn(passed, rest)
  local now, nextTurn, length = readTurns()
  if rest > 0 then
    length = (passed * TURN_PER_PASS + spent * TURN_PER_SEARCH) / COMPARISONS_PER_MICROSECOND
    writeTurns(math.max(nextTurn, now + passed * rest / COMPARISONS_PER_MICROSECOND), length)
  elseif nextTurn > now and nextTurn <= now + length then -- its own turn, and none follows
    writeTurns(now, length)
  end
end

-- Adds to the comparisons that a sorted list would have saved.
local function countSearched(comparisons)
  if type(redis.pcall('HINCRBY', KEYS.removals, 'searched', decimal(comparisons))) == 'number' then
    redis.call('PEXPIRE', KEYS.removals, REMOVALS_LIFETIME_MS)
  end
end
