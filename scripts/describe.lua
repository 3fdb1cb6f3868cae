-- Reads items that workers hold, in order. It may stop early, at large payloads.
--
-- ARGV  the items' IDs or leases
-- Returns, for each one handled, {payload, failures, error, retry key}, or {} if it is gone.
--#include range
--#include work

local results, bytes = {}, 0
for i, member in ipairs(ARGV) do
  local id = idOf(member)
  local payload = redis.call('HGET', KEYS.items, id)
  local cause = redis.call('HGET', KEYS.items, id .. ':error')
  local key = redis.call('ZSCORE', KEYS.retries, id) and redis.call('HGET', KEYS.retryKeys, id)
  results[i] = payload and { payload, failuresOf(id), cause or '', key or '' } or {}
  bytes = bytes + (payload and #payload or 0)
  if bytes >= MIB then
    break
  end
end
return results
