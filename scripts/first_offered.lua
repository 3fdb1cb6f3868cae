-- Finds the pending item nearest the order list's head, as Java's peek and
-- remove do. It gives up after 10,000 entries.
--
-- ARGV  optionally, the payload that the item must hold
-- Returns {due time, tag}, or {}.
--#include entry
--#include range

local payload = ARGV[1]
local function listed(from, to)
  return redis.call('LRANGE', KEYS.order, from, to)
end

for chunk in chunks(listed, 0, 10000, { bytes = 2 * MIB }) do
  for _, entry in ipairs(chunk) do
    if not payload or holds(entry, payload) then
      local tag, due = tagOf(entry), redis.call('ZSCORE', KEYS.timeout, entry)
      if tag and due then
        return { due, tag }
      end
    end
  end
end
return {}
