local MIB = 1048576
-- Redis cannot tell sizes in advance, so this is how far a read can pass a budget.
local READ_AT_ONCE = 8

-- Iterates over positions from..to-1 in chunks, yielding each with its first
-- position, until budget.bytes is spent. Chunks start at one element, and grow
-- only while elements are small.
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
    return chunk, start
  end
end

-- The elements at from..to-1, up to the one that makes them a mebibyte, together
-- with any bytes that the caller has read already.
local function readRange(fetch, from, to, alreadyRead)
  local elements, count, bytes = {}, 0, alreadyRead or 0
  for chunk in chunks(fetch, from, to, { bytes = MIB - bytes }) do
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
