-- Moves pending items to the ready list's tail, whether or not they are due. It shares
-- turns at the order list with edit.lua, and may stop early as that does.
--
-- ARGV  the caller's clock; '1' if the caller has a turn; then a due time and a tag for
--       each item
-- Returns {1 if a sort is wanted, an answer for each item handled}: 1 if it was moved, 0
-- if it is not pending, or, last, 'head' or 'tail' if that takes a turn.
--#include offer_keys
--#include unlist

local RELEASE_COST = 700

checkIndexTypes()
redis.call('LLEN', KEYS.ready)
local plan = newPlan(ARGV[2] == '1')

local answers, entries, tags, payloads, planned = {}, {}, {}, {}, {}
for i = 3, #ARGV, 2 do
  local item = findByID(ARGV[i], ARGV[i + 1])
  local outcome = item and not planned[item.tag] and planRemoval(plan, item.entry)
  if outcome == 'next call' then
    break
  elseif outcome == 'planned' then
    local n = #entries + 1
    entries[n], tags[n], payloads[n], planned[item.tag] = item.entry, item.tag, payloadOf(item.entry), true
  end
  answers[#answers + 1] = needsTurn(outcome) and outcome or outcome and 1 or 0
  spend(RELEASE_COST)
  if needsTurn(outcome) or planIsFull(plan) then
    break
  end
end

local passed = 0
if #entries > 0 then
  redis.call('ZREMRANGEBYRANK', KEYS.timeout, 1, 0) -- a removal first, so that a full Redis allows the rest
  redis.call('RPUSH', KEYS.ready, unpack(payloads))
  passed = unlistPlanned(plan, entries, 0)
  unbindTags(tags)
end
return { finishPlan(plan, passed, true) and 1 or 0, answers }
