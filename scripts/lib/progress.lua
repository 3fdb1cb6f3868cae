-- The hash of progress says how much of each outbox table, or migration across slots, this
-- Redis has. It is written with the items that it counts, so whatever loses those sets it back too.

local function progressIs(field, expected)
  return (redis.call('HGET', KEYS.progress, field) or '') == expected
end

local function setProgress(field, value)
  redis.call('HDEL', KEYS.progress, '') -- a removal first, so that a full Redis allows the rest
  redis.call('HSET', KEYS.progress, field, value)
end
