-- Reads one page of the order list, from the tail towards the head, and finds
-- orphans: entries that the timeout set lacks. Removals only shift entries
-- towards the head, so a walk in this direction misses none.
--
-- ARGV  the caller's clock; the position to stop before, or -1 for the tail;
--       '1' to set orphans aside
-- Returns {the lowest position read, orphans, {pending entry, ...}}.
--#include clock
--#include range

local length, stop = redis.call('LLEN', KEYS.order), tonumber(ARGV[2])
if stop < 0 or stop > length then
  stop = length
end

local page = readRange(function(from, to)
  local chunk, reversed = redis.call('LRANGE', KEYS.order, stop - 1 - to, stop - 1 - from), {}
  for i = 1, #chunk do
    reversed[i] = chunk[#chunk + 1 - i]
  end
  return reversed
end, 0, math.min(stop, 500))

local pending, orphans, now = {}, 0, decimal(math.floor(microsNow() / 1000))
for i, entry in ipairs(page) do
  if redis.call('ZSCORE', KEYS.timeout, entry) then
    pending[#pending + 1] = entry
  else
    orphans = orphans + 1
    if ARGV[3] == '1' then
      redis.call('ZADD', KEYS.setAside, now, entry)
      redis.call('LSET', KEYS.order, stop - i - length, '')
    end
  end
end
if ARGV[3] == '1' and orphans > 0 then
  redis.call('LREM', KEYS.order, -orphans, '')
end
return { stop - #page, orphans, pending }
