-- Counts a payload's trips back to the ready list, which cannot carry a count.
--
-- KEYS  1 ready list, 2 items, 3 the counter for this payload
-- ARGV  the counter's lifetime in milliseconds
-- Returns the count, this trip included.
--#include work

beginWrites()
local count = redis.call('INCR', KEYS[3])
redis.call('PEXPIRE', KEYS[3], ARGV[1])
return count
