local MIB = 1048576

-- Iterates over positions from..to-1 in chunks, yielding each with its first
-- position, until budget.bytes is spent. Redis cannot tell sizes in advance, so
-- chunks start at one element and grow only while elements stay small.
local function chunks(fetch, from, to, budget)
  local size = 1
  return function()
    if from >= to or budget.bytes <= 0 then
      return nil
    end
    local chunk, start, bytes = fetch(from, math.min(from + size, to) - 1), from, 1
    if #chunk == 0 then
      return nil
    end
    for i = 1, #chunk do
      bytes = bytes + #chunk[i]
    end
    from, budget.bytes = from + #chunk, budget.bytes - bytes
    size = math.max(1, math.min(64, size * 8, math.floor(budget.bytes * #chunk / bytes)))
    return chunk, start
  end
end

-- The elements at from..to-1, or as many as make up about a mebibyte.
local function readRange(fetch, from, to)
  local elements, count = {}, 0
  for chunk in chunks(fetch, from, to, { bytes = MIB }) do
    for i = 1, #chunk do
      elements[count + i] = chunk[i]
    end
    count = count + #chunk
  end
  return elements
end
