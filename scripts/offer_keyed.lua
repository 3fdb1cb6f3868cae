-- Stores pending items, some with offer keys, in order. It may stop early, after
-- costly replacements.
--
-- ARGV  the caller's clock, the channel, then four for each item: its due time, as
--       in lib/when.lua; its entry; its offer key or ''; '1' if it replaces the
--       key's holder
-- Returns, for each item handled, its due time, or {due time, tag} of the item
-- that already holds its key.
--#include edit
--#include when

checkTypes()

local results, cost, earliest = {}, 0, nil
for i = 3, #ARGV, 4 do
  local due, entry, key = dueTime(ARGV[i]), ARGV[i + 1], ARGV[i + 2]
  local holder = key ~= '' and findByKey(key)
  if holder and ARGV[i + 3] ~= '1' then
    results[#results + 1] = { holder.due, holder.tag }
    cost = cost + #holder.entry / 4
  else
    redis.call('ZADD', KEYS.timeout, due, entry)
    redis.call('RPUSH', KEYS.order, entry)
    cost = cost + 500 + (holder and removeItem(holder) or 0)
    if key ~= '' then
      bindKey(key, tagOf(entry), due)
    end
    results[#results + 1] = tonumber(due)
    earliest = math.min(earliest or math.huge, tonumber(due))
  end
  if cost >= MAX_COMPARISONS then
    break
  end
end

if earliest then
  announce(ARGV[2], decimal(earliest))
  tidyKeys(2 * #results) -- where only Java transfers, nothing else does this
end
return results
