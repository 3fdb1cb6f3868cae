-- Takes members from a plain sorted set whose queue is in another Cluster slot. They wait in
-- a list until the queue is known to have them, so the set's consumers cannot get them too,
-- and a kill cannot lose them. A member that has left or changed its score is passed over.
--
-- KEYS  plainSet: the plain set; batch: the list, which has the batch's ID, and then an
--       entry and a due time for each member
-- ARGV  the ID of the last batch that the queue has; an ID for a new one; then four for
--       each member, as in adopt.lua
-- Returns the list. While it holds an earlier batch that the queue lacks, no member is taken.

local id = redis.call('LINDEX', KEYS.batch, '0')
if id == ARGV[1] then
  redis.call('UNLINK', KEYS.batch)
elseif id then
  return redis.call('LRANGE', KEYS.batch, '0', '-1')
end

local batch, members = { ARGV[2] }, {}
for i = 3, #ARGV, 4 do
  if tonumber(redis.call('ZSCORE', KEYS.plainSet, ARGV[i]) or '') == tonumber(ARGV[i + 1]) then
    members[#members + 1] = ARGV[i]
    batch[2 * #members], batch[2 * #members + 1] = ARGV[i + 2], ARGV[i + 3]
  end
end
if #members == 0 then
  return {}
end
redis.call('RPUSH', KEYS.batch, unpack(batch))
redis.call('ZREM', KEYS.plainSet, unpack(members))
return batch
