-- Cancels items by key, in a queue with no order list, if each key has at most one holder.
-- This is the short form of edit.lua, and leaves everything else to that.
--
-- ARGV  '1' if the call is to be confirmed; '1' if keys must be sought among Java's items
--       too; then each key's field of the key index
-- Returns 1 if the key was found and 0 if not, or a list of those for the keys handled; or
-- nil if it did nothing.
--#include holder

if redis.pcall('GET', KEYS.orderSetting) ~= 'off' or redis.call('LLEN', KEYS.order) > 0 or redis.call('ZCARD', KEYS.retryIndex) > 0 then
  return nil
end
local stored = redis.call('HMGET', KEYS.keyIndex, 'scan', unpack(ARGV, 3))
if ARGV[2] == '1' and (stored[1] ~= 'done' or redis.call('ZCARD', KEYS.keyUnread) > 0) then
  return nil
end
for i = 2, #stored do
  if stored[i] and #stored[i] < 14 then
    return nil
  end
end
-- The last items go to edit.lua, which drops the index with them.
if redis.call('ZCARD', KEYS.timeout) < #stored then
  return nil
end

-- Many items can share a millisecond, and a sorted set cannot be searched by a member's
-- start. But the bare tag, added for a moment, lands just before its entry. Once one item
-- has needed that, those after it are expected to.
local tags, entries, probes, leaving, bytes = { false }, { false }, {}, {}, 0
for i = 1, #stored - 1 do
  tags[i] = false
  if stored[i + 1] then
    local tag, due = unpackHolder(stored[i + 1])
    local ties = #probes == 0 and redis.call('ZRANGEBYSCORE', KEYS.timeout, due, due, 'LIMIT', '0', '3')
    tags[i], entries[i] = tag, false
    for j = 1, ties and #ties or 0 do
      entries[i], bytes = string.sub(ties[j], 1, #tag) == tag and ties[j] or entries[i], bytes + #ties[j]
    end
    if not entries[i] and (not ties or #ties == 3) then
      local n = #leaving + 1
      entries[i], leaving[n], probes[2 * n - 1], probes[2 * n] = true, tag, due, tag
    end
  end
  if bytes >= 1048576 then
    break
  end
end
if #probes > 0 then
  -- An ACL must refuse these now or never; and after a removal a full Redis allows the rest.
  redis.call('ZRANK', KEYS.timeout, leaving[1])
  redis.call('ZRANGE', KEYS.timeout, '1', '0')
  redis.call('ZREM', KEYS.timeout, leaving[1])
  redis.call('ZADD', KEYS.timeout, unpack(probes))
end

local results, stale, taken = { 0 }, {}, {}
for i = 1, #tags do
  local tag, entry = tags[i], entries[i]
  if entry == true then
    if bytes >= 1048576 and i > 1 then
      break
    end
    local rank = redis.call('ZRANK', KEYS.timeout, tag) + 1
    entry = redis.call('ZRANGE', KEYS.timeout, rank, rank)[1] or ''
    bytes, entry = bytes + #entry, string.sub(entry, 1, #tag) == tag and entry
  end
  results[i] = entry and not taken[tag] and 1 or 0
  if tag and not taken[tag] then
    local n = #stale
    stale[n + 1], stale[n + 2], taken[tag] = ARGV[i + 2], 't' .. tag, true
    leaving[#leaving + 1] = entry or nil
  end
end
if #leaving > 0 then
  redis.call('ZREM', KEYS.timeout, unpack(leaving))
end
if #stale > 0 then
  redis.call('HDEL', KEYS.keyIndex, unpack(stale))
elseif ARGV[1] == '1' then
--#include write_nothing
  writeNothing()
end
return #results == 1 and results[1] or results
