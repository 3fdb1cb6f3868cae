-- Stores pending items, some with offer keys, if the index has none of those keys. This is
-- the short form of edit.lua, and leaves everything else to that.
--
-- ARGV  the caller's clock; the channel; '1' if keys must be sought among Java's items too;
--       then four for each item: its due time, as in lib/when.lua; its entry; and its two
--       fields of the key index, or '' twice. No key comes twice.
-- Returns each item's due time, or nil if it did nothing.
--#include append
--#include holder
--#include when

local count, fields = (#ARGV - 3) / 4, { 'until', 'scan', '' }
for i = 1, count do
  fields[i + 2] = ARGV[4 * i + 2]
end
local stored = redis.call('HMGET', KEYS.keyIndex, unpack(fields))
local listed = redis.pcall('GET', KEYS.orderSetting) ~= 'off'
if not stored[1] or redis.call('ZCARD', KEYS.retryIndex) > 0 or not listed and redis.call('LLEN', KEYS.order) > 0 then
  return nil
elseif ARGV[3] == '1' or stored[2] then
--#include behind
  if ARGV[3] == '1' and not keysAreCurrent(stored[2]) or ARGV[3] == '' and not isNoted('-1') then
    return nil
  end
end
-- Now and then, an index that is full of stale keys is left to edit.lua, which sweeps it.
if ARGV[1] % 64 < count and redis.call('HLEN', KEYS.keyIndex) > 2.5 * redis.call('ZCARD', KEYS.timeout) + 8 then
  return nil
end

local scored, entries, results, bindings = { '', '' }, { '' }, { 0 }, { '', '', '', '' }
local first, bound, covered = 1, 0, stored[1] + 0
for i = 1, count do
  local due, number = dueTime(ARGV[4 * i])
  local entry, keyField, ownField = ARGV[4 * i + 1], ARGV[4 * i + 2], ARGV[4 * i + 3]
  if stored[i + 2] or number > covered or keyField == '' and stored[2] then
    return nil
  end
  scored[2 * i - 1], scored[2 * i], entries[i], results[i] = due, entry, entry, number
  if number < results[first] then
    first = i
  end
  if keyField ~= '' then
    bindings[bound + 1], bindings[bound + 2] = keyField, packHolder(string.sub(ownField, 2), due, number)
    bindings[bound + 3], bindings[bound + 4] = ownField, string.sub(keyField, 2)
    bound = bound + 4
  end
end
if not appendPending(scored, entries, first, listed, ARGV[2]) then
  return nil
end
redis.call('HSET', KEYS.keyIndex, unpack(bindings))
return results
