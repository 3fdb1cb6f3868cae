-- WAIT covers only its own connection's writes. This gives it one to wait for, and
-- leaves no trace.
--
-- Returns nothing.

redis.call('UNLINK', KEYS.scratch) -- a removal first, so that a full Redis allows the rest
redis.call('SET', KEYS.scratch, '')
redis.call('UNLINK', KEYS.scratch)
