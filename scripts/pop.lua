-- Takes items from the head of a ready list.
--
-- ARGV  the most items to take; the most bytes to return, or 0 for any number
-- Returns their payloads: fewer than asked for if the list ends or they are large.
-- Returns 1, and takes nothing, if they have too many bytes.
--#include range

local payloads = readRange(function(from, to)
  return redis.call('LRANGE', KEYS.ready, from, to)
end, 0, tonumber(ARGV[1]))
local room = tonumber(ARGV[2])
if room > 0 then
  for i = 1, #payloads do
    room = room - #payloads[i]
  end
  if room < 0 then
    return 1
  end
end
if #payloads > 0 then
  redis.call('LTRIM', KEYS.ready, #payloads, '-1')
end
return payloads
