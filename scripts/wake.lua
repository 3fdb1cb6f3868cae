-- Ends a BLPOP that also waits on a private key.
--
-- KEYS  1 the wake key
-- Returns 1.

redis.call('UNLINK', KEYS[1]) -- a removal first, so that a full Redis allows the rest
redis.call('RPUSH', KEYS[1], '')
return redis.call('PEXPIRE', KEYS[1], 5000)
