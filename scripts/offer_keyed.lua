-- Stores pending items, some with offer keys, in order. It may stop early, after
-- meeting large duplicates.
--
-- ARGV  the caller's clock; the channel; '1' if the call is to be confirmed; then three
--       for each item: its due time, as in lib/when.lua; its entry; its offer key or ''
-- Returns, for each item handled, its due time, or {due time, tag} of the item that
-- already holds its key. A retry has no tag.
--#include retry_keys
--#include store
--#include when

redis.call('LLEN', KEYS.order)
redis.call('ZCARD', KEYS.keyDue)

local fields = {}
for i = 1, #ARGV / 3 - 1 do
  fields[i] = 'k' .. ARGV[3 * i + 3]
end
local tags, checkRetries = redis.call('HMGET', KEYS.keyIndex, unpack(fields)), anyRetryKeys()

local results, added, addedAt = {}, {}, {}
for i = 1, #fields do
  local key, holder = ARGV[3 * i + 3], nil
  if addedAt[key] then
    holder = { due = added[addedAt[key] + 1], tag = tagOf(added[addedAt[key] + 2]) }
  elseif key ~= '' then
    holder = tags[i] and findByTag(tags[i]) or checkRetries and retriesHolding(key)[1]
  end
  if holder then
    results[i] = { holder.due, holder.tag or '' }
  else
    local due, n = dueTime(ARGV[3 * i + 1]), #added
    added[n + 1], added[n + 2], added[n + 3] = due, ARGV[3 * i + 2], key
    results[i], addedAt[key] = tonumber(due), key ~= '' and n or nil
  end
  if spent >= CALL_BUDGET then
    break
  end
end

if #added > 0 then
  storeEntries(added, orderSetting(), ARGV[2])
elseif ARGV[3] == '1' then
  writeNothing()
end
return results
