-- Appends pending entries that the order list was seen to lack. Proving that
-- again would take a scan for each, so it only refuses to outgrow the set, which
-- stops it if someone else has mended or sorted the list since.
--
-- ARGV  the entries
-- Returns the number appended.

local room, appended = redis.call('ZCARD', KEYS.timeout) - redis.call('LLEN', KEYS.order), 0
for _, entry in ipairs(ARGV) do
  if appended < room and redis.call('ZSCORE', KEYS.timeout, entry) then
    redis.call('RPUSH', KEYS.order, entry)
    appended = appended + 1
  end
end

-- The lost part of the list may have held entries that no key function had seen.
if appended > 0 then
  redis.pcall('HDEL', KEYS.keyIndex, 'scan')
end

-- A list that outlived an expiring set would be all orphans.
local ttl = redis.call('PTTL', KEYS.timeout)
if appended > 0 and ttl > 0 then
  redis.call('PEXPIRE', KEYS.order, ttl)
end
return appended
