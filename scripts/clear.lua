-- Drops every pending item.
--
-- Returns the number of items dropped.

local pending = redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.order) -- a key of another type is not ours to delete
redis.call('UNLINK', KEYS.timeout, KEYS.order, KEYS.keyIndex, KEYS.keyDue, KEYS.sorting, KEYS.sortLate, KEYS.sortState)
return pending
