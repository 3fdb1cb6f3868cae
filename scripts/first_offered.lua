-- Finds the pending item nearest the order list's head, as Java's peek does. It gives
-- up after 10,000 entries, and at once unless the list is on.
--
-- Returns {due time, tag}, or {}.
--#include entry
--#include order_setting
--#include range

local function listed(from, to)
  return redis.call('LRANGE', KEYS.order, from, to)
end

for chunk in chunks(listed, 0, orderSetting() == 'on' and 10000 or 0, { bytes = 2 * MIB }) do
  for _, entry in ipairs(chunk) do
    local tag, due = tagOf(entry), redis.call('ZSCORE', KEYS.timeout, entry)
    if tag and due then
      return { due, tag }
    end
  end
end
return {}
