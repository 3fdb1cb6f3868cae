-- Drops every ready item.
--
-- Returns the number of items dropped.

local ready = redis.call('LLEN', KEYS.ready)
redis.call('UNLINK', KEYS.ready)
return ready
