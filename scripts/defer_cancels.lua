-- Defers cancels by key while the order list rests, if each key has one holder that is far
-- from both ends. This is the short form of edit.lua, and leaves everything else to that.
-- It goes by the key index alone, so the walk may find an item gone.
--
-- ARGV  the caller's clock; '1' if keys must be sought among Java's items too; a new tag;
--       then each key's field of the key index
-- Returns what edit.lua does, or nil if it did nothing.
--#include behind
--#include deferred
--#include holder

local now = microsNow()
local rest = restLeft(now, callerOf(ARGV[3]))
local stored = rest > 0 and countDeferred() and redis.call('HMGET', KEYS.keyIndex, 'scan', unpack(ARGV, 4))
if not stored or ARGV[2] == '1' and not keysAreCurrent(stored[1]) then
  return nil
end

local pending, tickets, edits = redis.call('ZCARD', KEYS.timeout), {}, {}
for i = 1, #stored - 1 do
  local tag, due = unpackHolder(stored[i + 1] or '')
  local rank = due and redis.call('ZCOUNT', KEYS.timeout, '-inf', due) or 0
  if rank < TRIVIAL_WALK or pending - rank < TRIVIAL_WALK then
    return nil
  end
  tickets[i] = (rank <= pending / 2 and 'head' or 'tail') .. ARGV[3] .. i
  edits[2 * i - 1], edits[2 * i] = tickets[i], packFields({ 'cancel', '', sub(ARGV[i + 3], 2), '', '', tag })
end
defer(edits, now)
return { 0, tickets, rest }
