-- Takes payloads off the ready list: for good, or to be pending again. It may stop
-- early, when it has done enough work.
--
-- Consumers shift the list, so a payload that is not at its position is searched for,
-- and those that follow are expected to have shifted as far.
--
-- ARGV  the caller's clock; the channel; a blank that equals no payload; then three for
--       each, in the list's order: its position; its due time, or '' to delete it; and
--       its new entry or, to delete it, its payload
-- Returns {payloads handled, payloads taken off, how far the next ones have shifted}.
--#include changes
--#include cost
--#include lists
--#include store

-- How far towards the tail a payload can be pushed by items that are put back.
local PUT_BACK = 10000

checkIndexTypes()
redis.call('LLEN', KEYS.order)
local ready = openList({
  set = function(index) return redis.call('LSET', KEYS.ready, index, ARGV[3]) end,
  remove = function(count) return redis.call('LREM', KEYS.ready, count, ARGV[3]) end,
}, redis.call('LLEN', KEYS.ready))

local function locate(payload, expected)
  spend(2 * (COMMAND_COST + skipCost(math.max(math.min(expected, ready.length - expected), 0), #payload)))
  spendOnBytes(#payload)
  if expected >= 0 and redis.call('LINDEX', KEYS.ready, expected) == payload then
    return expected
  end
  local reach = math.max(expected, 0) + PUT_BACK
  local index = redis.call('LPOS', KEYS.ready, payload, 'MAXLEN', reach)
  spend(walkCost(index or math.min(reach, ready.length), #payload))
  return index
end

local handled, shift, taken, added, changes = 0, 0, {}, {}, {}
for i = 4, #ARGV, 3 do
  local position, due, body = tonumber(ARGV[i]), ARGV[i + 1], ARGV[i + 2]
  local index = locate(due == '' and body or sub(body, OWN_TAG_SIZE + 9), position + shift)
  if index and taken[index] then
    break -- the next call can find an equal payload behind this one
  elseif index then
    ready.doomed[#ready.doomed + 1], taken[index], shift = index, true, index - position
    if due ~= '' then
      local n = #added
      added[n + 1], added[n + 2], added[n + 3] = due, body, ''
      changes[#changes + 1] = changeOfID(nil, due, sub(body, 1, OWN_TAG_SIZE))
    end
  end
  handled = handled + 1
  if spent >= CALL_BUDGET then
    break
  end
end

if #added > 0 then
  storeEntries(added, orderSetting(), ARGV[2], {}, false)
  logChanges(changes)
end
if #ready.doomed > 0 then
  redis.call('HDEL', KEYS.keyIndex, '') -- a removal first, so that a full Redis allows the rest
  sweepOut(ready)
end
return { handled, #ready.doomed, shift - #ready.doomed }
