local byte, sub = string.byte, string.sub

local OWN_TAG_SIZE = 8

-- The size of an entry's tag, 8 or 9, or nil if the entry is malformed. The
-- payload's length follows in 8 little-endian bytes, and must fit exactly.
local function tagSize(entry)
  local size = #entry
  if size < 16 then
    return nil
  end
  local first, _, _, _, _, _, _, _, a, b, c, d, e, f, g, h, i = byte(entry, 1, 17)
  if f + g + h ~= 0 then
    return nil
  elseif first == 8 and i == 0 and b + 256 * (c + 256 * (d + 256 * e)) == size - 17 then
    return 9
  elseif e == 0 and a + 256 * (b + 256 * (c + 256 * d)) == size - 16 then
    return 8
  end
  return nil
end

local function tagOf(entry)
  local size = tagSize(entry)
  return size and sub(entry, 1, size)
end

local function payloadOf(entry)
  local size = tagSize(entry)
  return size and sub(entry, size + 9)
end
