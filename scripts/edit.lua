-- Cancels, reschedules, releases and offers items, in order, and removes all that leave
-- from the order list in one walk. It may stop early, when it has done enough work.
--
-- Nothing is written until every answer is known. Until then the tables below hold
-- what earlier edits of this call did, so that two edits of one item cannot both succeed.
--
-- ARGV  the caller's clock; the channel; '1' if the call is to be confirmed; the mode; a
--       new tag, which names the caller and the call; then five for each edit:
--         'cancel' or 'release', a target (two), '', and '' or what followed 'part'
--         'reschedule', a target (two), the new due time, the new tag
--         'offer' or 'replace', '', the key or '', the due time as in lib/when.lua, the entry
--       A target is a due time and a tag, or '' and a key. With '?' in place of '', here
--       and in an offer, the key must be sought among Java's items too.
--       The mode says what becomes of an edit that needs a walk while the list rests:
--         'defer'     it waits in Redis; see lib/deferred.lua
--         'stop'      it is answered 'again', and ends the call
--         'walk'      it walks all the same
--         'deferred'  the call has no edits of its own, and applies those that wait
-- Returns {1 if a sort is wanted, an answer for each edit handled, the microseconds until
-- the next walk}. An answer is one of:
--   a ticket         the edit was deferred
--   'again'          it is to be sent again
--   'part'..holder   likewise, but it has removed some of its key's holders. The first due of
--                    the others may follow, as in lib/holder.lua.
--   'late'           that holder has left since, and nothing was done
--   'behind'         a key function must first read Java's new items, and nothing was done
--   'full'           Redis is full, and nothing was done
--   0 or 1           whether the target was found
--   'retry'          the rescheduled item is a retry, which keeps its place
--   a due time       the offer was stored
--   {due time, tag}  the offer's key is taken; a retry has no tag
--#include deferred

local mode, callTag = ARGV[4], ARGV[5]
-- Every process that waits comes when the rest ends, and all but the first find nothing to do.
if mode == 'deferred' and (restLeft(microsNow()) > 0 or countDeferred() == 0) then
  return { 0, {}, 0 }
end

--#include changes
--#include retry_keys
--#include store
--#include unlist
--#include when
--#include write_nothing

local EDIT_COST = 700

checkIndexTypes()
local plan, checkRetries = newPlan(), anyRetryKeys()
plan.inBulk = mode == 'stop' or mode == 'walk'
if mode == 'defer' or mode == 'stop' then
  plan.caller = callerOf(callTag)
end

local added, addedByKey, released = {}, {}, {}
local removedEntries, removedTags, removed = {}, {}, {}
local droppedRetries, dropped, movedRetries = {}, {}, {}
local stalePages = {}

local changes = {}
local rescheduledFrom, rescheduledTo

local full
local function isFull()
  if full == nil then
    -- This changes nothing, but a full Redis refuses it.
    local reply = redis.pcall('ZADD', KEYS.timeout, 'XX', 'INCR', '0', '')
    full = type(reply) == 'table' and reply.err ~= nil and string.find(string.lower(reply.err), 'memory', 1, true) ~= nil
  end
  return full
end

local behind
local function isBehind()
  if behind == nil then
    behind = keysAreBehind()
  end
  return behind
end

-- Returns a pending item, if there is one, and the retries that hold the key. The item has
-- more set if other pending items hold the key too. Returns nil twice if stale holders hide them.
local function findHolders(due, name)
  local item, retries = nil, {}
  if due ~= '' and due ~= '?' then
    item = findByID(due, name)
  elseif name ~= '' then
    local items, staleTags, again = pendingHolding(name, 2, removed)
    stalePages[#stalePages + 1] = staleTags
    if again then
      return nil, nil
    end
    local new = addedByKey[name]
    items[#items + 1] = new and not removed[new.tag] and new or nil
    item = items[1]
    if #items > 1 then
      item.more = true
    end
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

local function partBefore(item)
  return 'part' .. (item and packHolder(item.tag, item.due, scoreValue(item.due)) or '')
end

-- Returns nil, or the answer if some are left: a holder may need a walk that this call cannot
-- make, or they may be too many.
local function removeHolders(key, item, retries)
  local refusal = item and (item.more or not retries.more) and remove(item)
  if refusal then
    return refusal
  end
  while item and item.more do
    item = findHolders('', key)
    if not item or planIsFull(plan) or retries.more or remove(item) then
      return partBefore(item)
    end
  end
  for i = retries.more and 2 or 1, #retries do
    droppedRetries[#droppedRetries + 1], dropped[retries[i].id] = retries[i].id, true
  end
  for _, id in ipairs(retries.stale or {}) do
    staleRecords[#staleRecords + 1] = id
  end
  return retries.more and (#retries > 1 and partBefore(item) or 'again') or nil
end

-- old is the pending item or the retry whose place it takes, if any.
local function add(due, entry, key, old)
  local item = { due = due, entry = entry, tag = sub(entry, 1, OWN_TAG_SIZE), key = key, isNew = true }
  item.more = key ~= '' and addedByKey[key] and not removed[addedByKey[key].tag]
  added[#added + 1], addedByKey[key] = item, item
  changes[#changes + 1] = old and changeOfID(old.tag and old, due, item.tag)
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
    add(due, tag .. sub(item.entry, #item.tag + 1), item.key or keyOf(item.tag) or '', item)
    rescheduledFrom, rescheduledTo = rescheduledFrom or {}, rescheduledTo or {}
    rescheduledFrom[#rescheduledFrom + 1], rescheduledTo[#rescheduledTo + 1] = 't' .. item.tag, added[#added]
  end
  return refusal or 1
end

local function offer(item, retries, replace, key, when, entry)
  local holder = item or retries[1]
  if holder and not replace then
    return { holder.due, holder.tag or '' }
  end
  local refusal = isFull() and 'full' or removeHolders(key, item, retries)
  if refusal then
    return refusal
  end
  local due, number = dueTime(when)
  add(due, entry, key, holder)
  return number
end

local function release(item)
  if not item then
    return 0
  elseif #released == 0 then
    redis.call('LLEN', KEYS.ready)
  end
  local refusal = remove(item)
  released[#released + 1] = not refusal and payloadOf(item.entry) or nil
  return refusal or 1
end

-- Returns the answer, or why the item cannot leave the list in this call; and the item.
-- A deferred edit has the tag of the item that it found. Its key may have passed to
-- another item since, which only its caller may decide to touch.
local function apply(kind, due, name, when, value, expectedTag)
  spend(EDIT_COST)
  if due == '?' and isBehind() then
    return 'behind'
  elseif kind == 'cancel' and value ~= '' and not findHolder(value) then
    return 'late'
  end
  local item, retries = findHolders(due, name)
  if not retries or expectedTag and not (item and item.tag == expectedTag) then
    return 'again'
  elseif kind == 'cancel' then
    return removeHolders(name, item, retries) or (item or retries[1]) and 1 or 0, item
  elseif kind == 'release' then
    return release(item), item
  elseif kind == 'reschedule' then
    return reschedule(item, retries, when, value), item
  end
  return offer(item, retries, kind == 'replace', name, when, value), item
end

local answers, tickets, toDefer = {}, {}, {}

local function applyOwn()
  for i = 6, #ARGV, 5 do
    local answer, item = apply(unpack(ARGV, i, i + 4))
    if answer == 'next call' then
      return
    elseif needsWalk(answer) and mode == 'defer' then
      local edit = { ARGV[i], ARGV[i + 1] == '?' and '' or ARGV[i + 1], ARGV[i + 2], ARGV[i + 3], ARGV[i + 4], item.tag }
      answer = answer .. callTag .. #answers
      toDefer[#toDefer + 1] = answer
      toDefer[#toDefer + 1] = packFields(edit)
    elseif needsWalk(answer) then
      answer = 'again'
    end
    answers[#answers + 1] = answer
    local unfinished = answer == 'again' or type(answer) == 'string' and sub(answer, 1, 4) == 'part'
    if unfinished and mode ~= 'defer' or planIsFull(plan) then
      return
    end
  end
end

local function applyDeferred()
  for ticket, edit in deferredEdits(planTime(plan)) do
    local answer = edit and apply(unpack(edit)) or 'again'
    if answer == 'next call' then
      return
    end
    tickets[#tickets + 1], answers[#answers + 1] = ticket, answer
    callTag = sub(ticket, 5)
    if planIsFull(plan) then
      return
    end
  end
end

if mode == 'deferred' then
  applyDeferred()
else
  applyOwn()
end

local staying = {}
for _, item in ipairs(added) do
  if not removed[item.tag] then
    local n = #staying
    staying[n + 1], staying[n + 2], staying[n + 3] = item.due, item.entry, item.key
  end
end
if #staying > 0 then
  storeEntries(staying, plan.setting, ARGV[2], removed, behind == false)
elseif ARGV[3] == '1' then
  writeNothing()
end
if #released > 0 then
  redis.call('ZREMRANGEBYRANK', KEYS.timeout, '1', '0') -- a removal first, so that a full Redis allows the rest
  redis.call('RPUSH', KEYS.ready, unpack(released))
end
if #removedEntries > 0 then
  unlistPlanned(plan, removedEntries, #staying / 3)
  unbindTags(removedTags)
end
for _, tags in ipairs(stalePages) do
  unbindTags(tags)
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
logChanges(changes)
if rescheduledTo then -- included here, so that other calls need not define its functions
--#include followed
  followRescheduled(rescheduledFrom, rescheduledTo)
end

if #toDefer > 0 then
  defer(toDefer, planTime(plan))
elseif #tickets > 0 then
  answerDeferred(tickets, answers, planTime(plan))
  answers = {}
end
restAfterPlan(plan, not plan.inBulk and callerOf(callTag), mode == 'walk' or mode == 'deferred')
return { planWantsASort(plan) and 1 or 0, answers, math.ceil(plan.rest or 0) }
