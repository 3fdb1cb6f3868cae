local MIB = 1048576
-- Redis cannot tell sizes in advance, so this is how far a read can pass a budget.
local READ_AT_ONCE = 8
-- Each read of a list first skips to its position, so a long list that is read in small
-- chunks costs the square of its length. A chunk has one more element for so many bytes skipped.
local SKIPPED_PER_ELEMENT = 30000

-- Iterates over positions from..to-1 in chunks, yielding each with its first
-- position, until budget.bytes is spent. Chunks start at one element, and grow
-- only while elements are small. budget.depth, if set, is how many elements of a list
-- lie between its nearer end and these.
local function chunks(fetch, from, to, budget)
  local size = 1
  return function()
    if from >= to or budget.bytes <= 0 then
      return nil
    end
    local chunk, start, bytes = fetch(from, (from + size < to and from + size or to) - 1), from, 0
    if #chunk == 0 then
      return nil
    end
    for i = 1, #chunk do
      bytes = bytes + #chunk[i]
    end
    from, budget.bytes = from + #chunk, budget.bytes - bytes
    size = bytes * READ_AT_ONCE < budget.bytes * #chunk and READ_AT_ONCE or 1
    if budget.depth and size > 1 then
      local each = bytes / #chunk + 1
      size = math.floor(math.min(size + budget.depth * each / SKIPPED_PER_ELEMENT, budget.bytes / each + 1))
    end
    return chunk, start
  end
end

-- The elements at from..to-1, up to the one that makes them a mebibyte, together
-- with any bytes that the caller has read already. See chunks for depth.
local function readRange(fetch, from, to, alreadyRead, depth)
  local elements, count, bytes = {}, 0, alreadyRead or 0
  if to - from <= 1 then
    return from < to and bytes < MIB and fetch(from, from) or elements
  end
  for chunk in chunks(fetch, from, to, { bytes = MIB - bytes, depth = depth or 0 }) do
    for i = 1, #chunk do
      count, bytes = count + 1, bytes + #chunk[i]
      elements[count] = chunk[i]
      if bytes >= MIB then
        return elements
      end
    end
  end
  return elements
end
