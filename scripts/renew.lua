-- Extends leases that nobody has ended.
--
-- ARGV  the caller's clock, the lease in milliseconds, then the leases
-- Returns, for each lease, 1 if it is still held and 0 if not.
--#include clock
--#include work

local expiry = decimal(math.floor(microsNow() / 1000) + tonumber(ARGV[2]))
beginWrites()

local results = {}
for i = 3, #ARGV do
  local held = redis.call('ZSCORE', KEYS.leases, ARGV[i])
  if held then
    redis.call('ZADD', KEYS.leases, expiry, ARGV[i])
  end
  results[i - 2] = held and 1 or 0
end
return results
