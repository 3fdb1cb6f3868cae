-- Takes permits of a rate limit. Permits have times, evenly spaced, and the key holds
-- the time of the last one taken. One whose time is long past is never given out.
--
-- ARGV  the caller's clock; the most permits to take; in microseconds, the spacing,
--       how old a permit may be, and how long from now the permits will be used
-- Returns {permits, the first one's age, the wait for the next}, in microseconds.
--#include clock

local now, wanted, spacing = microsNow() + tonumber(ARGV[5]), tonumber(ARGV[2]), tonumber(ARGV[3])
local maxAge = tonumber(ARGV[4])
local last = tonumber(redis.call('GET', KEYS.rate) or '')
local first = math.max(last and last + spacing or 0, now - maxAge)
if first > now then
  return { 0, 0, math.ceil(math.min(first - now, spacing)) } -- more if the clock went back
end

local permits = math.min(wanted, math.floor((now - first) / spacing) + 1)
last = math.ceil(first + (permits - 1) * spacing)
redis.call('UNLINK', KEYS.rate) -- as a removal, it lets a full Redis take the write
redis.call('SET', KEYS.rate, decimal(last), 'PX', decimal(math.ceil((spacing + maxAge) / 1000) + 1000))
return { permits, math.ceil(now - first), math.ceil(math.max(last + spacing - now, 0)) }
