-- Stores pending items, some with offer keys, if the index has none of those keys. This is
-- the short form of edit.lua, and leaves everything else to that.
--
-- ARGV  those of offer.lua; then each item's field of the key index, or '', and no key
--       twice; and last '1' if keys must be sought among Java's items too
-- Returns what offer.lua does.
--#include append
--#include holder

local count, anyOrigin = (#ARGV - 3) / 3, ARGV[#ARGV] == '1'
local fieldsAfter = 2 * count + 2
local stored = redis.call('HMGET', KEYS.keyIndex, 'until', 'scan', unpack(ARGV, fieldsAfter + 1, #ARGV - 1))
local covered, scan = stored[1], stored[2]
local listed = redis.pcall('GET', KEYS.orderSetting) ~= 'off'
if not covered or redis.call('ZCARD', KEYS.retryIndex) > 0 or not listed and redis.call('LLEN', KEYS.order) > 0 then
  return nil
elseif anyOrigin or scan then
--#include behind
  if anyOrigin and not keysAreCurrent(scan) or not anyOrigin and not isNoted('-1') then
    return nil
  end
end
for i = 1, count do
  if stored[i + 2] or scan and ARGV[fieldsAfter + i] == '' then
    return nil
  end
end
-- Now and then, an index that is full of stale keys is left to edit.lua, which sweeps it.
if ARGV[1] % 64 < count and redis.call('HLEN', KEYS.keyIndex) > 2.5 * redis.call('ZCARD', KEYS.timeout) + 8 then
  return nil
end

local dueTimes = appendOffers(count, listed, covered + 0)
if not dueTimes then
  return nil
end
local bindings, bound = { '', '', '', '' }, 0
for i = 1, count do
  local field = ARGV[fieldsAfter + i]
  if field ~= '' then
    local tag = string.sub(ARGV[2 * i + 2], 1, 8)
    bindings[bound + 1], bindings[bound + 2] = field, packHolder(tag, ARGV[2 * i + 1], dueTimes[i])
    bindings[bound + 3], bindings[bound + 4] = 't' .. tag, string.sub(field, 2)
    bound = bound + 4
  end
end
redis.call('HSET', KEYS.keyIndex, unpack(bindings))
return count == 1 and dueTimes[1] or dueTimes
