-- Counts a payload's trips back to the ready list, which cannot carry a count.
--
-- KEYS  counter: the counter for this payload
-- ARGV  the counter's lifetime in milliseconds
-- Returns the count, this trip included.
--#include work

beginWrites()
local count = redis.call('INCR', KEYS.counter)
redis.call('PEXPIRE', KEYS.counter, ARGV[1])
return count
