-- Cancels, reschedules and offers items, in order, and removes all that leave from the
-- order list in one pass. It may stop early, when it has done enough work.
--
-- Nothing is written until every answer is known. Until then the tables below hold
-- what earlier edits of this call did, so that two edits of one item cannot both succeed.
--
-- ARGV  the caller's clock; the channel; '1' if the call is to be confirmed; '1' if the
--       caller has a turn; '1' to stop at an edit that needs one; then five for each:
--         'cancel', a target (two), '', ''
--         'reschedule', a target (two), the new due time, the new tag
--         'offer' or 'replace', '', the key or '', the due time as in lib/when.lua, the entry
--       A target is a due time and a tag, or '' and a key.
-- Returns {1 if a sort is wanted, an answer for each edit handled}:
--   'head' or 'tail' it takes a pass from that end, and nothing was done: come again with a turn
--   'full'           Redis is full, and nothing was done
--   0 or 1           whether the target was found
--   'retry'          the rescheduled item is a retry, which keeps its place
--   a due time       the offer was stored
--   {due time, tag}  the offer's key is taken; a retry has no tag
--#include retry_keys
--#include store
--#include unlist
--#include when

local EDIT_COST = 700

checkIndexTypes()
local plan, checkRetries = newPlan(ARGV[4] == '1'), anyRetryKeys()

local added, addedByKey = {}, {}
local removedEntries, removedTags, removed = {}, {}, {}
local droppedRetries, dropped, movedRetries = {}, {}, {}

local full
local function isFull()
  if full == nil then
    -- This changes nothing, but a full Redis refuses it.
    local reply = redis.pcall('ZADD', KEYS.timeout, 'XX', 'INCR', '0', '')
    full = type(reply) == 'table' and reply.err ~= nil and string.find(string.lower(reply.err), 'memory', 1, true) ~= nil
  end
  return full
end

-- Returns the pending item, if there is one, and the retries that hold the key.
local function findHolders(due, name)
  local item, retries = nil, {}
  if due ~= '' then
    item = findByID(due, name)
  elseif name ~= '' then
    item = addedByKey[name] or findByKey(name)
    local holders, stale = {}, {}
    if checkRetries then
      holders, stale = retriesHolding(name)
      spend((1 + #holders + #stale) * EDIT_COST / 2)
    end
    for _, retry in ipairs(holders) do
      retry.due = movedRetries[retry.id] or retry.due
      retries[#retries + 1] = not dropped[retry.id] and retry or nil
    end
    retries.stale, retries.more = stale, #holders + #stale > MAX_HOLDERS
  end
  return item and not removed[item.tag] and item or nil, retries
end

-- Returns nil, or the answer if the item cannot be removed in this call.
local function remove(item)
  if not item.isNew then
    local outcome = planRemoval(plan, item.entry)
    if outcome ~= 'planned' then
      return outcome
    end
    removedEntries[#removedEntries + 1], removedTags[#removedTags + 1] = item.entry, item.tag
  end
  removed[item.tag] = true
  return nil
end

local staleRecords = {}

-- A key with too many holders for one call loses all but one, and the edit comes again.
local function removeHolders(item, retries)
  local refusal = retries.more and 'head' or item and remove(item)
  if refusal and not retries.more then
    return refusal
  end
  for i = retries.more and 2 or 1, #retries do
    droppedRetries[#droppedRetries + 1], dropped[retries[i].id] = retries[i].id, true
  end
  for _, id in ipairs(retries.stale or {}) do
    staleRecords[#staleRecords + 1] = id
  end
  return refusal
end

local function add(due, entry, key)
  local item = { due = due, entry = entry, tag = sub(entry, 1, OWN_TAG_SIZE), key = key, isNew = true }
  added[#added + 1], addedByKey[key] = item, item
end

local function reschedule(item, retries, due, tag)
  for _, retry in ipairs(retries) do
    item = (not item or scoreValue(retry.due) < scoreValue(item.due)) and retry or item
  end
  if not item then
    return 0
  elseif isFull() then
    return 'full'
  elseif item.id then
    movedRetries[item.id] = due
    return 'retry'
  end
  local refusal = remove(item)
  if not refusal then
    add(due, tag .. sub(item.entry, #item.tag + 1), item.key or keyOf(item.tag) or '')
  end
  return refusal or 1
end

local function offer(item, retries, replace, key, when, entry)
  local holder = item or retries[1]
  if holder and not replace then
    return { holder.due, holder.tag or '' }
  end
  local refusal = isFull() and 'full' or removeHolders(item, retries)
  if refusal then
    return refusal
  end
  add(dueTime(when), entry, key)
  return tonumber(dueTime(when))
end

local answers = {}
for i = 6, #ARGV, 5 do
  local kind, answer = ARGV[i], nil
  local item, retries = findHolders(ARGV[i + 1], ARGV[i + 2])
  if kind == 'cancel' then
    answer = removeHolders(item, retries) or (item or retries[1]) and 1 or 0
  elseif kind == 'reschedule' then
    answer = reschedule(item, retries, ARGV[i + 3], ARGV[i + 4])
  else
    answer = offer(item, retries, kind == 'replace', ARGV[i + 2], ARGV[i + 3], ARGV[i + 4])
  end
  if answer == 'next call' then
    break
  end
  answers[#answers + 1] = answer
  spend(EDIT_COST)
  if ARGV[5] == '1' and needsTurn(answer) or planIsFull(plan) then
    break
  end
end

local staying, passed = {}, 0
for _, item in ipairs(added) do
  if not removed[item.tag] then
    local n = #staying
    staying[n + 1], staying[n + 2], staying[n + 3] = item.due, item.entry, item.key
  end
end
if #staying > 0 then
  storeEntries(staying, plan.setting, ARGV[2])
elseif ARGV[3] == '1' then
  writeNothing()
end
if #removedEntries > 0 then
  passed = unlistPlanned(plan, removedEntries, #staying / 3)
  unbindTags(removedTags)
end

for id, due in pairs(movedRetries) do
  redis.call('ZADD', KEYS.retries, due, id)
end
for _, id in ipairs(droppedRetries) do
  redis.call('ZREM', KEYS.retries, id)
  redis.call('HDEL', KEYS.items, id, id .. ':failures', id .. ':error')
end
unbindRetryKeys(droppedRetries)
unbindRetryKeys(staleRecords)

return { finishPlan(plan, passed, ARGV[5] == '1') and 1 or 0, answers }
