-- Pauses or resumes a queue's workers.
--
-- ARGV  the caller's clock; '1' to pause and '' to resume
-- Returns 1.
--#include clock

local since = redis.call('GET', KEYS.paused)
redis.call('UNLINK', KEYS.paused) -- as a removal, it lets a full Redis take the write
if ARGV[2] == '1' then
  redis.call('SET', KEYS.paused, since or decimal(math.floor(microsNow() / 1000)))
end
return 1
