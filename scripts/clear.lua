-- Drops every pending item.
--
-- Returns the number of items dropped.
--#include key_expiry

local pending = redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.order) -- a key of another type is not ours to delete
redis.call('UNLINK', KEYS.timeout, KEYS.order, KEYS.sorting, KEYS.sortLate, KEYS.sortState)
dropIndex()
return pending
