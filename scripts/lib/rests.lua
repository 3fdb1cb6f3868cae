-- A walk of a long order list costs the same for one removal as for a hundred. So after
-- one the list rests, for all processes, while more removals gather. The hash of removals
-- has these fields, with times in microseconds:
--   rest-until   when the next walk may begin
--   lone-caller  who made the last walk, if nobody shared it; that caller need not wait
--   began        when the last walk began
--   took         how long it took: an estimate, until timeWalk has measured it
--   rest-factor  the length of its rest over its own, while that is an estimate
--   load         the time spent on walks, which fades by LOAD_MEMORY
--#include clock

local MAX_REST, LOAD_MEMORY = 35000, 10000000
-- A rest that ends later than this comes from a clock that was wrong.
local MAX_WAIT = 5000000
local REMOVALS_LIFETIME_MS = 60000
-- A walk of up to so many comparisons starts no rest, and of the second waits for none.
local CHEAP_WALK, TRIVIAL_WALK = 26000, 2500

-- All tags of one client start alike.
local function callerOf(tag)
  return string.sub(tag, 1, 4)
end

-- Rests only spread the load, so no error here may fail a removal.
local function noteRemovals(...)
  redis.pcall('HDEL', KEYS.removals, '') -- a removal first, so that a full Redis allows the rest
  if type(redis.pcall('HSET', KEYS.removals, ...)) == 'number' then
    redis.call('PEXPIRE', KEYS.removals, REMOVALS_LIFETIME_MS)
  end
end

local function waitUntil(time, now)
  local wait = tonumber(time or '0') - now
  return wait > 0 and wait <= MAX_WAIT and wait or 0
end

-- The microseconds that a caller must wait before it walks, and whether the hash is usable.
local function restLeft(now, caller)
  local state = redis.pcall('HMGET', KEYS.removals, 'rest-until', 'lone-caller')
  return caller and state[2] == caller and 0 or waitUntil(state[1], now), not state.err
end

local function loadAt(now)
  local state = redis.pcall('HMGET', KEYS.removals, 'load', 'began')
  return tonumber(state[1] or '0') * math.exp(-math.abs(now - tonumber(state[2] or '0')) / LOAD_MEMORY)
end

-- From the start of a walk to the end of its rest.
local function walkAndRest(took, factor)
  return took + math.min(took * factor, math.max(took, MAX_REST))
end

-- A walk that did not wait adds its rest to the one under way. With timed, the next
-- command that Redis runs calls timeWalk. Returns the rest's length.
local function startRest(began, took, factor, loneCaller, timed)
  local from = loneCaller and began or began + restLeft(began)
  noteRemovals('rest-until', decimal(from + walkAndRest(took, factor)), 'lone-caller', loneCaller or '', 'began', decimal(began),
    'took', decimal(took), 'rest-factor', timed and string.format('%.2f', factor) or '', 'load', decimal(loadAt(began) + took))
  return from + walkAndRest(took, factor) - took - began
end

-- From Redis 7.2 the clock stands still during a script, so only the next script can tell
-- how long a walk took. Where an ACL denies TIME none can, and the estimate stays.
local function timeWalk(now)
  local state = redis.pcall('HMGET', KEYS.removals, 'rest-factor', 'began', 'took', 'rest-until', 'load')
  if not state[1] or state[1] == '' then
    return
  end
  local factor, estimate, took = tonumber(state[1]), tonumber(state[3]), now - tonumber(state[2])
  took = took > 0 and took < 10 * estimate and took or estimate -- or else this call did not follow at once
  local restUntil = tonumber(state[4]) - walkAndRest(estimate, factor) + walkAndRest(took, factor)
  noteRemovals('rest-until', decimal(restUntil), 'took', decimal(took), 'rest-factor', '',
    'load', decimal(tonumber(state[5]) - estimate + took))
end
