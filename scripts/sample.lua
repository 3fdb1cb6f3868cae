-- Reads a few different elements from the head of a list or a sorted set, for Open's
-- check of the codec. Java may offer many nulls in a row; they count as one.
--
-- ARGV  "list" for the ready list, or "set" for the timeout set
-- Returns {payload, ...}.
--#include entry
--#include range

local WANTED, PASSED, LARGEST = 4, 100, 32768

local isList = ARGV[1] == 'list'

local function fetch(from, to)
  if isList then
    return redis.call('LRANGE', KEYS.source, from, to)
  end
  return redis.call('ZRANGE', KEYS.source, from, to)
end

local payloads, seen = {}, {}
for chunk in chunks(fetch, 0, PASSED, { bytes = 2 * LARGEST }) do
  for _, element in ipairs(chunk) do
    local payload = isList and element or payloadOf(element)
    if payload and #payload <= LARGEST and not seen[payload] then
      payloads[#payloads + 1], seen[payload] = payload, true
    end
    if #payloads == WANTED then
      return payloads
    end
  end
end
return payloads
