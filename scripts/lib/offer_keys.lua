-- The index of offer keys. Java knows nothing of it, so a key counts only while its entry
-- exists. keyIndex is a hash:
--   'k'..key  the key's holder, as in lib/holder.lua, or SHARED
--   't'..tag  the item's key, or '' if it has none
--   'd'..tag  the item's due time, unless its 'k' field has that
--   until     the latest due time that the expiry allows for; see lib/key_expiry.lua
--   scan      how far a key function has read the queue; see read_unkeyed.lua
-- Java refuses no duplicates. The holders of a SHARED key are in keyShared, by the key's digest.
--#include arrivals
--#include find
--#include holder
--#include key_digest

local SHARED, HOLDERS_AT_ONCE = '*', 500

local function checkIndexTypes()
  redis.call('HLEN', KEYS.keyIndex)
end

local function keysAreBehind()
  return not keysAreCurrent((redis.call('HGET', KEYS.keyIndex, 'scan'))) and redis.call('ZCARD', KEYS.timeout) > 0
end

local function keyOf(tag)
  return redis.call('HGET', KEYS.keyIndex, 't' .. tag)
end

-- The key that an item takes to another queue, which would refuse a key's second holder.
local function unsharedKeyOf(tag)
  return not redis.call('HGET', KEYS.keyIndex, 'd' .. tag) and keyOf(tag)
end

local function findHolder(holder)
  local tag, due = unpackHolder(holder)
  due = due or redis.call('ZSCORE', KEYS.keyOld, tag) or redis.pcall('ZSCORE', KEYS.keyDue, tag)
  return type(due) == 'string' and findByID(due, tag) or nil
end

-- Returns up to limit pending holders of a key, but none whose tag is in the set gone. They
-- are in due order unless there are over HOLDERS_AT_ONCE.
--
-- Java's removals and transfers can leave any number of stale holders, so this reads only one
-- page that has some. It also returns their tags, and whether it stopped for that reason.
-- The caller must then unbind them, and ask again.
local function pendingHolding(key, limit, gone)
  local holder = redis.call('HGET', KEYS.keyIndex, 'k' .. key)
  if holder ~= SHARED then
    local item = holder and findHolder(holder)
    return { item and not gone[item.tag] and item or nil }
  end
  local digest, items, stale, from = keyDigest(key), {}, {}, 0
  repeat
    local tags, ids = redis.call('ZRANGEBYSCORE', KEYS.keyShared, digest, digest, 'LIMIT', from, HOLDERS_AT_ONCE), {}
    for i, tag in ipairs(tags) do
      local fields = redis.call('HMGET', KEYS.keyIndex, 't' .. tag, 'd' .. tag)
      if fields[1] == key and fields[2] and not gone[tag] then
        ids[#ids + 1] = { tag = tag, due = fields[2], at = scoreValue(fields[2]), tie = i }
      end
    end
    table.sort(ids, function(a, b) return a.at < b.at or a.at == b.at and a.tie < b.tie end)
    for _, id in ipairs(ids) do
      local item = #items < limit and findByID(id.due, id.tag)
      stale[#stale + 1] = #items < limit and not item and id.tag or nil
      items[#items + 1] = item or nil
    end
    spend((#tags + 2 * #stale) * COMMAND_COST)
    if #items == limit or #tags < HOLDERS_AT_ONCE then
      return items, stale
    end
    from = from + #tags
  until #stale > 0
  return items, stale, true
end

-- Takes {key, tag, due, ...}, flat, and the set of tags that this call is about to remove.
local function bindKeys(bindings, gone)
  if #bindings == 0 then
    return
  end
  local keyFields, latest = {}, 0
  for i = 1, #bindings / 3 do
    keyFields[i], latest = 'k' .. bindings[3 * i - 2], math.max(latest, scoreValue(bindings[3 * i]))
  end
  coverDue(latest)

  local fields, bound, anyShared = {}, {}, false
  local function share(key, tag, due)
    redis.call('ZADD', KEYS.keyShared, keyDigest(key), tag)
    redis.call('HSET', KEYS.keyIndex, 'd' .. tag, due)
    anyShared = true
  end
  for i, stored in ipairs(redis.call('HMGET', KEYS.keyIndex, unpack(keyFields))) do
    local key, tag, due = bindings[3 * i - 2], bindings[3 * i - 1], bindings[3 * i]
    local holder = bound[key] or stored
    if holder and holder ~= SHARED then
      local other = findHolder(holder)
      if bound[key] or other and other.tag ~= tag and not gone[other.tag] then
        local otherTag, otherDue = unpackHolder(holder)
        share(key, otherTag, otherDue or other.due)
        holder = SHARED
      else
        redis.call('HDEL', KEYS.keyIndex, 't' .. unpackHolder(holder))
      end
    end
    if holder == SHARED then
      share(key, tag, due)
    end
    bound[key] = holder == SHARED and SHARED or packHolder(tag, due, scoreValue(due))
    fields[4 * i - 3], fields[4 * i - 2], fields[4 * i - 1], fields[4 * i] = keyFields[i], bound[key], 't' .. tag, key
  end
  redis.call('HSET', KEYS.keyIndex, unpack(fields))
  if anyShared then
    shareExpiry()
  end
end

-- Ends the sharing of a key that has one holder left, or none.
local function unshare(key)
  local digest = keyDigest(key)
  local tags = redis.call('ZRANGEBYSCORE', KEYS.keyShared, digest, digest, 'LIMIT', '0', '2')
  local last = #tags == 1 and redis.call('HMGET', KEYS.keyIndex, 't' .. tags[1], 'd' .. tags[1])
  if last and last[1] == key and last[2] then
    redis.call('ZREM', KEYS.keyShared, tags[1])
    redis.call('HDEL', KEYS.keyIndex, 'd' .. tags[1])
    redis.call('HSET', KEYS.keyIndex, 'k' .. key, packHolder(tags[1], last[2], scoreValue(last[2])))
  elseif #tags < 2 then
    redis.call('HDEL', KEYS.keyIndex, 'k' .. key)
  end
end

-- Takes up to 1,000 tags of items that have left. Those that the index lacks are passed over.
local function unbindTags(tags)
  local tagFields, keyFields, owners, stale = {}, {}, {}, {}
  for i = 1, #tags do
    tagFields[i] = 't' .. tags[i]
  end
  local keys = #tags > 0 and redis.call('HMGET', KEYS.keyIndex, 'until', unpack(tagFields)) or {}
  for i = 2, #keys do
    if keys[i] then
      local n = #owners + 1
      keyFields[n], owners[n], stale[n] = 'k' .. keys[i], tags[i - 1], tagFields[i - 1]
    end
  end
  if (keys[1] or #owners > 0) and redis.call('ZCARD', KEYS.timeout) == 0 then
    return dropIndex()
  elseif #owners == 0 then
    return
  end
  local shared = {}
  for i, holder in ipairs(redis.call('HMGET', KEYS.keyIndex, unpack(keyFields))) do
    local tag = owners[i]
    if holder == SHARED then
      redis.call('ZREM', KEYS.keyShared, tag)
      stale[#stale + 1], shared[sub(keyFields[i], 2)] = 'd' .. tag, true
    elseif keyFields[i] == 'k' then
      redis.call('ZREM', KEYS.keyUnread, tag)
      stale[#stale + 1] = 'd' .. tag
    elseif holder and (sub(holder, 1, #tag) == tag or unpackHolder(holder) == tag) then
      stale[#stale + 1] = keyFields[i] -- or else the key has passed to a newer item
    end
  end
  redis.call('HDEL', KEYS.keyIndex, unpack(stale))
  for key in pairs(shared) do
    unshare(key)
  end
end
