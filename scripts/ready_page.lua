-- Reads one page of the ready list. Consumers shift positions, so the page starts
-- after the last payload that was read, wherever that is now, or at the head if it
-- has been taken.
--
-- ARGV  the position after the last payload read, or 0; that payload, or none to
--       start at the position whatever it holds
-- Returns {the position after this page, {payload, ...}}.
--#include range

local NEAR = 100

local function listed(from, to)
  return redis.call('LRANGE', KEYS.ready, from, to)
end

local function resume(position, last)
  if position == 0 or not last or redis.call('LINDEX', KEYS.ready, position - 1) == last then
    return position
  end
  -- Of equal payloads this picks the earliest: better to repeat than to skip.
  for chunk, start in chunks(listed, math.max(position - NEAR, 0), position + NEAR, { bytes = MIB }) do
    for i = 1, #chunk do
      if chunk[i] == last then
        return start + i
      end
    end
  end
  return (redis.call('LPOS', KEYS.ready, last) or -1) + 1
end

local from = resume(tonumber(ARGV[1]), ARGV[2])
local page = readRange(listed, from, from + 500, 0, math.max(math.min(from, redis.call('LLEN', KEYS.ready) - from), 0))
return { from + #page, page }
