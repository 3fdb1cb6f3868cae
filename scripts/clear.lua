-- Drops every pending item.
--
-- KEYS  as in lib/edit.lua, and 6 the sort's marker
-- Returns the number of items dropped.

local pending = redis.call('ZCARD', KEYS[1])
redis.call('LLEN', KEYS[2]) -- a key of another type is not ours to delete
redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6])
return pending
