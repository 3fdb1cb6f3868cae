-- Deletes set-aside entries, or delivers their payloads. A malformed entry has no
-- payload to deliver, and stays.
--
-- ARGV  '1' to deliver and '' to delete, then the entries
-- Returns the number of entries that left.
--#include entry

redis.call('LLEN', KEYS.ready)

local removed = 0
for i = 2, #ARGV do
  local payload = ARGV[1] == '1' and payloadOf(ARGV[i])
  if (payload or ARGV[1] == '') and redis.call('ZREM', KEYS.setAside, ARGV[i]) == 1 then
    if payload then
      redis.call('RPUSH', KEYS.ready, payload)
    end
    removed = removed + 1
  end
end
return removed
