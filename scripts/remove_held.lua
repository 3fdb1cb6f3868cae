-- Moves leased, retrying or dead items to the ready list's tail, or deletes them.
--
-- KEYS  set: the leases, the retries or the dead letters
-- ARGV  '1' to requeue and '' to delete; the highest score to act on; then the
--       members, or none for the 500 lowest
-- Returns {members handled, items removed, members left up to that score}.
--#include changes
--#include range
--#include retry_keys
--#include work

local members = {}
for i = 3, #ARGV do
  members[i - 2] = ARGV[i]
end
if #members == 0 then
  members = redis.call('ZRANGEBYSCORE', KEYS.set, '-inf', ARGV[2], 'LIMIT', '0', '500')
end
beginWrites()

local handled, removed, bytes, returned = 0, 0, 0, {}
for _, member in ipairs(members) do
  handled = handled + 1
  if redis.call('ZSCORE', KEYS.set, member) then
    local size = 0
    unbindRetryKeys({ member })
    if ARGV[1] == '1' then
      size = requeue(idOf(member))
      returned[#returned + 1] = idOf(member)
    else
      forget(idOf(member))
    end
    redis.call('ZREM', KEYS.set, member)
    if size then
      removed, bytes = removed + 1, bytes + size
    end
  end
  if bytes >= MIB then
    break
  end
end
logChanges(returned)
return { handled, removed, redis.call('ZCOUNT', KEYS.set, '-inf', ARGV[2]) }
