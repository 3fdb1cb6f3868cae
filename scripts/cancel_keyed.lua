-- Cancels items by key, in a queue with no order list, if each key has at most one holder.
-- This is the short form of edit.lua, and leaves everything else to that.
--
-- ARGV  '1' if the call is to be confirmed; '1' if keys must be sought among Java's items
--       too; then each key's field of the key index
-- Returns, for each key handled, 1 if it was found and 0 if not; or nil if it did nothing.
--#include holder
--#include write_nothing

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
-- start. But the bare tag, added for a moment, lands just before its entry.
local function entryAmongTies(due, tag)
  redis.call('ZREM', KEYS.timeout, tag) -- an ACL must refuse it now or never; and a full Redis allows the rest
  redis.call('ZADD', KEYS.timeout, due, tag)
  local rank = redis.pcall('ZRANK', KEYS.timeout, tag)
  redis.call('ZREM', KEYS.timeout, tag)
  return redis.call('ZRANGE', KEYS.timeout, rank, rank)[1]
end

local results, stale, bytes = { 0 }, {}, 0
for i = 2, #stored do
  results[i - 1] = 0
  if stored[i] then
    local tag, due = unpackHolder(stored[i])
    local entry = redis.call('ZRANGEBYSCORE', KEYS.timeout, due, due, 'LIMIT', '0', '1')[1]
    if entry and string.sub(entry, 1, #tag) ~= tag then
      bytes, entry = bytes + #entry, entryAmongTies(due, tag)
    end
    if entry and string.sub(entry, 1, #tag) == tag then
      bytes, results[i - 1] = bytes + #entry, redis.call('ZREM', KEYS.timeout, entry)
    end
    local n = #stale
    stale[n + 1], stale[n + 2] = ARGV[i + 1], 't' .. tag
  end
  if bytes >= 1048576 then
    break
  end
end
if #stale > 0 then
  redis.call('HDEL', KEYS.keyIndex, unpack(stale))
elseif ARGV[1] == '1' then
  writeNothing()
end
return results
