-- Drops every ready item.
--
-- KEYS  1 ready list
-- Returns the number of items dropped.

local ready = redis.call('LLEN', KEYS[1])
redis.call('UNLINK', KEYS[1])
return ready
