-- Looks up members of a sorted set.
--
-- KEYS  set: the retries or the dead letters
-- ARGV  the members
-- Returns each one's score, or ''.

local scores = {}
for i, member in ipairs(ARGV) do
  scores[i] = redis.call('ZSCORE', KEYS.set, member) or ''
end
return scores
