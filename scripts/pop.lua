-- Takes items from the head of a ready list.
--
-- ARGV  the most items to take
-- Returns their payloads: fewer than asked for if the list ends or they are large.
--#include range

local payloads = readRange(function(from, to)
  return redis.call('LRANGE', KEYS.ready, from, to)
end, 0, tonumber(ARGV[1]))
if #payloads > 0 then
  redis.call('LTRIM', KEYS.ready, #payloads, -1)
end
return payloads
