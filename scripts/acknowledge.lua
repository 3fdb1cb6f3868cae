-- Ends leases, and forgets their items.
--
-- ARGV  the leases
-- Returns 1 if the lease was ended here and 0 if not, or a list of those for several.
--#include work

beginWrites()

local results, firstAttempts = {}, {}
for i = 1, #ARGV do
  local lease = ARGV[i]
  results[i] = redis.call('ZREM', KEYS.leases, lease)
  if results[i] == 1 and string.find(lease, ' ', 1, true) then
    forget(idOf(lease))
  elseif results[i] == 1 then
    firstAttempts[#firstAttempts + 1] = lease
  end
end
if #firstAttempts > 0 then
  redis.call('HDEL', KEYS.items, unpack(firstAttempts)) -- these have only the one field
end
return #results == 1 and results[1] or results
