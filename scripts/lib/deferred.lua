-- An edit that needs a walk while the order list rests is deferred: it waits in Redis,
-- and whichever process walks next applies it. Until then it has changed nothing.
--
-- Its ticket is 'head' or 'tail', for the end that the walk starts from, and then a name
-- that its caller chose. The hash of removals maps the ticket to the edit, and later to
-- '=' and the answer. The set of deferred edits scores a waiting ticket by the time in
-- milliseconds, and an answered one by minus the time.
--#include rests

-- The caller of an older edit may be dead, so it is asked to send the edit again.
local MAX_DEFERRED_MS = 5000
local MAX_DEFERRED_AT_ONCE = 1000

-- Returns nil if edits cannot be deferred, as when a key has the wrong type.
local function countDeferred()
  local count = redis.pcall('ZCOUNT', KEYS.deferred, '0', '+inf')
  return type(count) == 'number' and count or nil
end

-- Takes an edit's five arguments, and the tag of the item that it found.
local function packFields(edit)
  return table.concat({ edit[1], edit[2], edit[4], #edit[3], #edit[6], edit[3] .. edit[6] .. edit[5] }, ' ')
end

local function unpackFields(packed)
  local _, at, kind, due, when, nameSize, tagLength = string.find(packed, '^(%S*) (%S*) (%S*) (%d+) (%d+) ')
  local tagAt = at + nameSize
  local valueAt = tagAt + tagLength
  return { kind, due, string.sub(packed, at + 1, tagAt), when, string.sub(packed, valueAt + 1), string.sub(packed, tagAt + 1, valueAt) }
end

-- Takes {ticket, value, ...}, flat.
local function writeTickets(values, score)
  local scored = {}
  for i = 1, #values, 2 do
    scored[i], scored[i + 1] = score, values[i]
  end
  noteRemovals(unpack(values))
  redis.call('ZADD', KEYS.deferred, unpack(scored))
  redis.call('PEXPIRE', KEYS.deferred, REMOVALS_LIFETIME_MS)
end

-- Takes {ticket, packed edit, ...}, flat.
local function defer(edits, now)
  writeTickets(edits, decimal(now / 1000))
end

-- Iterates over the edits at the end of the list that has waited longest, oldest first.
-- It yields a ticket and the edit, or no edit if that is too old or was lost.
local function deferredEdits(now)
  local waiting = redis.call('ZRANGEBYSCORE', KEYS.deferred, '0', '+inf', 'LIMIT', '0', MAX_DEFERRED_AT_ONCE)
  local tooOld = redis.call('ZCOUNT', KEYS.deferred, '0', decimal(now / 1000 - MAX_DEFERRED_MS))
  local side, i = string.sub(waiting[tooOld + 1] or '', 1, 4), 0
  return function()
    repeat
      i = i + 1
    until i <= tooOld or i > #waiting or string.sub(waiting[i], 1, 4) == side
    local packed = waiting[i] and i > tooOld and redis.call('HGET', KEYS.removals, waiting[i])
    return waiting[i], packed and unpackFields(packed)
  end
end

local function forgetTickets(tickets)
  if #tickets > 0 then
    redis.call('HDEL', KEYS.removals, unpack(tickets))
    redis.call('ZREM', KEYS.deferred, unpack(tickets))
  end
end

-- Also drops old answers that nobody came for.
local function answerDeferred(tickets, answers, now)
  local values = {}
  for i, answer in ipairs(answers) do
    values[2 * i - 1], values[2 * i] = tickets[i], '=' .. (answer == 1 and '1' or type(answer) == 'number' and decimal(answer) or answer)
  end
  writeTickets(values, decimal(-now / 1000))
  forgetTickets(redis.call('ZRANGEBYSCORE', KEYS.deferred, decimal(REMOVALS_LIFETIME_MS - now / 1000), '(0', 'LIMIT', '0', MAX_DEFERRED_AT_ONCE))
end
