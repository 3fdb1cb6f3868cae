-- Removes members that have been copied from a plain sorted set, unless their
-- scores have changed since.
--
-- KEYS  1 the plain set
-- ARGV  two for each member: the member and its score
-- Returns the number removed.

local removed = 0
for i = 1, #ARGV, 2 do
  if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[i]) or '') == tonumber(ARGV[i + 1]) then
    removed = removed + redis.call('ZREM', KEYS[1], ARGV[i])
  end
end
return removed
