-- Gives keys to the items that read_unkeyed.lua returned, unless another process was
-- quicker. The key of an item that has left since is stale, like any other that Java leaves.
--
-- ARGV  the caller's clock; the scan's cursor and the next one, or '' twice; then four for
--       each item: its due time; its tag; '1' if it was decoded; its key, or '' if it has none
-- Returns 1 if the scan's cursor has moved on or, outside a scan, if no item has left.
--#include key_upkeep

if redis.call('ZCARD', KEYS.timeout) == 0 then
  return 0
end
redis.call('HDEL', KEYS.keyIndex, '') -- a removal first, so that a full Redis allows the rest
noteArrivals()

local tagFields = {}
for i = 1, (#ARGV - 3) / 4 do
  tagFields[i] = 't' .. ARGV[4 * i + 1]
end
local bindings, keyless, undecoded, whole = {}, {}, {}, 1
for i, noted in ipairs(#tagFields > 0 and redis.call('HMGET', KEYS.keyIndex, unpack(tagFields)) or {}) do
  local due, tag, decoded, key = ARGV[4 * i], ARGV[4 * i + 1], ARGV[4 * i + 2] == '1', ARGV[4 * i + 3]
  -- An unread item is noted for as long as it is pending.
  local isNew = not noted and ARGV[2] ~= ''
  whole = noted and whole or 0
  if key ~= '' and (isNew or noted == '') then
    local n = #bindings
    bindings[n + 1], bindings[n + 2], bindings[n + 3] = key, tag, due
  elseif isNew then
    local items = decoded and keyless or undecoded
    local n = #items
    items[n + 1], items[n + 2] = tag, due
  end
  if noted == '' and decoded then
    redis.call('ZREM', KEYS.keyUnread, tag)
  end
  if noted == '' and key ~= '' then
    redis.call('HDEL', KEYS.keyIndex, 'd' .. tag)
  end
end
bindKeys(bindings, {})
noteWithoutKey(keyless, false)
noteWithoutKey(undecoded, true)
dropStaleKeys(#tagFields)

if ARGV[2] == '' then
  return whole
elseif redis.call('HGET', KEYS.keyIndex, 'scan') ~= ARGV[2] then
  return 0
end
redis.call('HSET', KEYS.keyIndex, 'scan', ARGV[3])
return 1
