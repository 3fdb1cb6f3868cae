-- Stores the next items of a file, and records how far the file has been read. It
-- does nothing unless they follow what is recorded, so no item is stored twice.
--
-- ARGV  the channel, the file's digest, the number of items before these, then six
--       for each item: its state; its entry or payload; its time; its offer key
--       or its ID; its failures; its last error
-- Returns {items of the file done, items stored here, items found to exist}.
--#include insert

local done = tonumber(redis.call('HGET', KEYS.imports, ARGV[2]) or '0')
if done ~= tonumber(ARGV[3]) then
  return { done, 0, 0 }
end

checkTypes()
redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.ready)
redis.call('ZCARD', KEYS.setAside)
redis.call('HLEN', KEYS.items)
redis.call('ZCARD', KEYS.retries)
redis.call('ZCARD', KEYS.dead)

local function restore(state, body, time, name, failures, cause)
  if state == 'pending' then
    return insert(body, time, name)
  elseif state == 'ready' then
    return redis.call('RPUSH', KEYS.ready, body)
  elseif state == 'set-aside' then
    return redis.call('ZADD', KEYS.setAside, 'NX', time, body) == 1
  elseif redis.call('HGET', KEYS.items, name) then
    return false
  end
  redis.call('HSET', KEYS.items, name, body, name .. ':failures', failures, name .. ':error', cause)
  if state == 'dead' then
    return redis.call('ZADD', KEYS.dead, time, name)
  end
  return redis.call('ZADD', KEYS.retries, time, name)
end

local handled, stored = 0, 0
for i = 4, #ARGV, 6 do
  handled = handled + 1
  if restore(unpack(ARGV, i, i + 5)) then
    stored = stored + 1
  end
end
redis.call('HSET', KEYS.imports, ARGV[2], decimal(done + handled))
announceInserted(ARGV[1])
return { done + handled, stored, handled - stored }
