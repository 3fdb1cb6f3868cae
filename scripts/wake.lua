-- Ends a BLPOP that also waits on a private key.
--
-- KEYS  wake: the private key
-- Returns 1.

redis.call('UNLINK', KEYS.wake) -- a removal first, so that a full Redis allows the rest
redis.call('RPUSH', KEYS.wake, '')
return redis.call('PEXPIRE', KEYS.wake, '5000')
