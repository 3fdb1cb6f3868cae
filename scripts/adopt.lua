-- Turns members of a plain sorted set into pending entries. A member that has
-- left the set or changed its score since it was read is passed over.
--
-- KEYS  plainSet: the plain set
-- ARGV  the channel, then four for each member: the member, its score, its entry
--       and its due time
-- Returns the number of members taken from the set.
--#include insert

checkTypes()

local taken = 0
for i = 2, #ARGV, 4 do
  if tonumber(redis.call('ZSCORE', KEYS.plainSet, ARGV[i]) or '') == tonumber(ARGV[i + 1]) then
    insert(ARGV[i + 2], ARGV[i + 3], '')
    taken = taken + redis.call('ZREM', KEYS.plainSet, ARGV[i])
  end
end
announceInserted(ARGV[1])
return taken
