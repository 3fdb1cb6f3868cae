-- A sort's marker is the entry of the order list after which the sort has not yet
-- read, or '' if it has read none of them. See sort.lua.
--#include lists

local SORT_LIFETIME_MS = 30000

-- The marker and its position, if a sort is under way and can go on.
local function findMarker(list)
  local marker = redis.pcall('GET', KEYS.sortMarker)
  local index = marker == '' and -1 or type(marker) == 'string' and list.search(marker, TAIL, 0)
  if index then
    return marker, index
  end
  return nil
end

local function setMarker(marker)
  return redis.pcall('SET', KEYS.sortMarker, marker, 'PX', SORT_LIFETIME_MS)
end

-- If the marker is about to be removed, the nearest entry before it that stays
-- takes its place. Positions below trimmed are leaving too.
local function keepMarker(list, marker, index, trimmed)
  local leaving = {}
  for _, doomed in ipairs(list.doomed) do
    leaving[doomed] = true
  end
  if index >= trimmed and not leaving[index] and marker ~= list.far then
    return
  end
  for before = index - 1, trimmed, -1 do
    local entry = not leaving[before] and list.range(before, before)[1]
    if entry and entry ~= list.far then
      return setMarker(entry)
    end
  end
  return setMarker('')
end
