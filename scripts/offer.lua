-- Stores pending items, in order. It may stop early, after costly replacements.
--
-- KEYS  as in lib/edit.lua
-- ARGV  the caller's clock, the channel, then four for each item:
--       its entry; its due time in milliseconds, or '+' and a delay in
--       microseconds; its offer key or ''; '1' if it replaces the key's holder
-- Returns, for each item handled, its due time, or {due time, tag} of the item
-- that already holds its key.
--#include edit

checkTypes()

local micros
local function dueTime(when)
  if sub(when, 1, 1) ~= '+' then
    return when
  end
  micros = micros or microsNow()
  return decimal(math.ceil((micros + tonumber(sub(when, 2))) / 1000))
end

local scored, entries = {}, {}
local function store()
  if #entries > 0 then
    -- As the first write, ZADD makes a full Redis refuse the whole call.
    redis.call('ZADD', KEYS[1], unpack(scored))
    redis.call('RPUSH', KEYS[2], unpack(entries))
    scored, entries = {}, {}
  end
end

local results, keyed, cost = {}, 0, 0
local earliest, lastWhen, due, dueNumber
for i = 3, #ARGV, 4 do
  local entry, when, key = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  if when ~= lastWhen then
    lastWhen, due = when, dueTime(when)
    dueNumber = tonumber(due)
  end
  local holder = key ~= '' and findByKey(key)
  if holder and ARGV[i + 3] ~= '1' then
    results[#results + 1] = { holder.due, holder.tag }
    cost = cost + #holder.entry / 4
  else
    local count = #entries + 1
    entries[count], scored[2 * count - 1], scored[2 * count] = entry, due, entry
    results[#results + 1] = dueNumber
    earliest = math.min(earliest or dueNumber, dueNumber)
    if key ~= '' then
      store() -- a later item of this call may have the same key
      cost = cost + 500 + (holder and removeItem(holder) or 0)
      bindKey(key, tagOf(entry), due)
      keyed = keyed + 1
    end
  end
  if cost >= MAX_COMPARISONS then
    break
  end
end
store()

if earliest then
  announce(ARGV[2], decimal(earliest))
end
if keyed > 0 then
  tidyKeys(2 * keyed) -- where only Java transfers, nothing else does this
end
return results
