-- Reads different payloads from a list or a sorted set, to learn or check their format.
-- Stray items gather at the head, and a new version of a class comes in at the tail, so
-- it reads at places spread over the whole length. Equal payloads are returned once.
--
-- ARGV  "list" for the ready list, or "set" for the timeout set; how many payloads are
--       wanted; about how many bytes to read; the size above which a payload is skipped
-- Returns {{payload, about how many items it stands for}, ...}.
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

local payloads, weights = {}, {}

-- Reads positions from..to-1 until the sample has that many payloads, or the bytes are spent.
-- Returns the payloads that it has met, with their repeats.
local function read(from, to, enough, budget)
  local met = {}
  for chunk in chunks(fetch, from, math.min(to, from + enough - #payloads + REPEATS_PASSED), budget) do
    for _, element in ipairs(chunk) do
      local payload = isList and element or payloadOf(element)
      if payload and #payload <= largest then
        met[#met + 1] = payload
        if not weights[payload] then
          payloads[#payloads + 1], weights[payload] = payload, 0
        end
      end
      if #payloads >= enough then
        return met
      end
    end
  end
  return met
end

local places, spent = math.min(length, wanted, 8), 0
for place = 1, places do
  local budget = { bytes = bytes / places }
  local from, to = math.floor(length * (place - 1) / places), math.floor(length * place / places)
  local met = read(from, to, math.ceil(wanted * place / places), budget)
  -- More is read where payloads repeat, so what was met shares the weight of its place.
  for _, payload in ipairs(met) do
    weights[payload] = weights[payload] + (to - from) / #met
  end
  spent = spent + bytes / places - budget.bytes
  if spent >= bytes and place >= FEWEST then
    break
  end
end

local sample = {}
for i, payload in ipairs(payloads) do
  sample[i] = { payload, math.floor(weights[payload] + 0.5) }
end
return sample
