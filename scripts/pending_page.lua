-- Reads one page of the pending items, as page.lua does, and their keys in the same step:
-- an item that left before a second call would seem to have had none.
--
-- ARGV  the cursor's score or '', the cursor's entry
-- Returns {{entry, due time, ...}, {key or nil, ...}, {nil unless that key is shared, ...}}.
-- The last two are empty where the queue has no such keys; see lib/offer_keys.lua.
--#include entry
--#include page

local page = pageAfter(ARGV[1], ARGV[2])

local function indexed(prefix)
  local fields = {}
  for i = 1, #page / 2 do
    -- Only an entry that starts with 8 can have the longer tag.
    local entry = page[2 * i - 1]
    fields[i] = prefix .. (byte(entry, 1) == 8 and tagOf(entry) or sub(entry, 1, OWN_TAG_SIZE))
  end
  return #fields > 0 and redis.call('HMGET', KEYS.keyIndex, unpack(fields))
end

return {
  page,
  redis.call('HLEN', KEYS.keyIndex) > 0 and indexed('t') or {},
  redis.call('ZCARD', KEYS.keyShared) > 0 and indexed('d') or {},
}
