-- Reads one page of the ready list. Consumers shift positions, so the page starts after
-- the last payloads that were read, wherever those are now, or at the head if they have
-- been taken. One payload would not do, as the list may hold equal ones.
--
-- ARGV  the position after the last payload read, or 0; the last few payloads, or none to
--       start at the position whatever it holds
-- Returns {the position after this page, {payload, ...}}.
--#include range

local NEAR, MAX_PUT_BACK, MAX_TRIES = 100, 10000, 500

local function listed(from, to)
  return redis.call('LRANGE', KEYS.ready, from, to)
end

local last, tries = ARGV[#ARGV], 0

-- Whether the payloads that were read last end just before a position, as far as the list has them.
local function followsAnchor(position)
  local size = math.min(#ARGV - 1, position)
  local found = listed(position - size, position - 1)
  tries = tries + 1
  for i = 1, size do
    if found[i] ~= ARGV[#ARGV - size + i] then
      return false
    end
  end
  return true
end

-- Tries the places of the last payload, which rise: the least shift towards the head first.
local function nearest(indexes, position)
  local beyond = #indexes + 1
  for i = #indexes, 1, -1 do
    if indexes[i] >= position then
      beyond = i
    elseif tries < MAX_TRIES and followsAnchor(indexes[i] + 1) then
      return indexes[i] + 1
    end
  end
  for i = beyond, math.min(#indexes, beyond + NEAR) do
    if followsAnchor(indexes[i] + 1) then
      return indexes[i] + 1
    end
  end
end

local function resume(position)
  if position == 0 or #ARGV == 1 or followsAnchor(position) then
    return position
  end
  local start, near = math.max(position - NEAR, 0), {}
  for i, payload in ipairs(readRange(listed, start, position)) do
    near[#near + 1] = payload == last and start + i - 1 or nil
  end
  return nearest(near, position)
    or nearest(redis.call('LPOS', KEYS.ready, last, 'COUNT', '0', 'MAXLEN', position + MAX_PUT_BACK), position)
    or 0
end

local from = resume(tonumber(ARGV[1]))
-- A page costs a few skips to its position, so deep pages are longer.
local depth = math.max(math.min(from, redis.call('LLEN', KEYS.ready) - from), 0)
local page = readRange(listed, from, from + math.max(500, math.floor(depth / 500)), 0, depth)
return { from + #page, page }
