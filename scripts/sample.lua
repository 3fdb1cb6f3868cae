-- Reads different payloads from a list or a sorted set, to learn or check their format.
-- Stray items gather at the head, and a new version of a class comes in at the tail, so
-- it reads at places spread over the whole length. Equal payloads count as one.
--
-- ARGV  "list" for the ready list, or "set" for the timeout set; how many payloads are
--       wanted; about how many bytes to read; the size above which a payload is skipped
-- Returns {payload, ...}.
--#include entry
--#include range

-- With fewer payloads than this, one stray item could be most of the sample.
local FEWEST = 3
-- Java may offer many nulls in a row.
local REPEATS_PASSED = 100

local isList, wanted, bytes, largest = ARGV[1] == 'list', tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])

local function fetch(from, to)
  if isList then
    return redis.call('LRANGE', KEYS.source, from, to)
  end
  return redis.call('ZRANGE', KEYS.source, from, to)
end

local length
if isList then
  length = redis.call('LLEN', KEYS.source)
else
  length = redis.call('ZCARD', KEYS.source)
end

local payloads, seen = {}, {}

-- Reads positions from..to-1 until the sample has that many payloads, or the bytes are spent.
local function sample(from, to, enough, budget)
  for chunk in chunks(fetch, from, math.min(to, from + enough - #payloads + REPEATS_PASSED), budget) do
    for _, element in ipairs(chunk) do
      local payload = isList and element or payloadOf(element)
      if payload and #payload <= largest and not seen[payload] then
        payloads[#payloads + 1], seen[payload] = payload, true
      end
      if #payloads >= enough then
        return
      end
    end
  end
end

local places, spent = math.min(length, wanted, 8), 0
for place = 1, places do
  local budget = { bytes = bytes / places }
  sample(math.floor(length * (place - 1) / places), math.floor(length * place / places), math.ceil(wanted * place / places), budget)
  spent = spent + bytes / places - budget.bytes
  if spent >= bytes and place >= FEWEST then
    break
  end
end
return payloads
