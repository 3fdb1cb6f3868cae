-- Removes members that have been copied from a plain sorted set, unless their
-- scores have changed since.
--
-- KEYS  plainSet: the plain set
-- ARGV  two for each member: the member and its score
-- Returns the number removed.

local removed = 0
for i = 1, #ARGV, 2 do
  if tonumber(redis.call('ZSCORE', KEYS.plainSet, ARGV[i]) or '') == tonumber(ARGV[i + 1]) then
    removed = removed + redis.call('ZREM', KEYS.plainSet, ARGV[i])
  end
end
return removed
