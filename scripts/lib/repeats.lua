-- A queue's repeats. repeats is a hash from 's'..name to the schedule, and from
-- 'e'..name to the entry of the latest occurrence, which holds the payload.
-- repeatsDue scores the names by that occurrence's time.

local function checkRepeatTypes()
  redis.call('HLEN', KEYS.repeats)
  redis.call('ZCARD', KEYS.repeatsDue)
  redis.call('HLEN', KEYS.occurrences)
end

local function scheduleOf(name)
  return redis.call('HGET', KEYS.repeats, 's' .. name)
end

local function latestEntry(name)
  return redis.call('HGET', KEYS.repeats, 'e' .. name)
end

local function latestTime(name)
  return redis.call('ZSCORE', KEYS.repeatsDue, name)
end

local function recordRepeat(name, schedule, entry, due)
  redis.call('HSET', KEYS.repeats, 's' .. name, schedule, 'e' .. name, entry)
  redis.call('ZADD', KEYS.repeatsDue, due, name)
end
