-- Reads one page of the items that workers hold, in no order. It scans the hash
-- and not the three sets, so an item that moves between them is not missed.
--
-- ARGV  HSCAN's cursor
-- Returns {cursor, {ID, payload, failures, error, retry time or '', time of death or '',
-- retry key or '', ...}}.
--#include range
--#include work

local cursor, page, bytes, scans = ARGV[1], {}, 0, 0
repeat
  local scanned = redis.call('HSCAN', KEYS.items, cursor, 'COUNT', '8')
  local fields = scanned[2]
  for i = 1, #fields, 2 do
    local id, payload, n = fields[i], fields[i + 1], #page
    if not string.find(id, ':', 1, true) then
      page[n + 1], page[n + 2], page[n + 3] = id, payload, failuresOf(id)
      page[n + 4] = redis.call('HGET', KEYS.items, id .. ':error') or ''
      page[n + 5] = redis.call('ZSCORE', KEYS.retries, id) or ''
      page[n + 6] = redis.call('ZSCORE', KEYS.dead, id) or ''
      page[n + 7] = redis.call('HGET', KEYS.retryKeys, id) or ''
      bytes = bytes + #payload + #page[n + 4]
    end
  end
  cursor, scans = scanned[1], scans + 1
until cursor == '0' or bytes >= MIB or scans == 150
return { cursor, page }
