-- Works out how long ready items have waited. Payloads are bare, and Java pushes and
-- pops without a trace, so the record keeps what the list looked like at the last note:
--
--   head        the digest of the first item
--   tail        the digests of the last few, to find how far they have moved up since
--   marks       'count:time' pairs: the first count items had arrived by that time
--   idle        the time since which no consumer has been seen to take an item
--   unreported  arrivals that no Go transfer has claimed as its own
--
-- In doubt an item counts as new, so a wait is never made longer than it is.
--#include clock

local DIGEST_SIZE, TAIL_ITEMS, MAX_PROBES, MAX_MARKS = 8, 32, 400, 24
local DIGESTED_BYTES = 4194304

local digestedBytes = 0

-- Takes a position from 1. Old servers walk from the head unless the index is negative.
local function digestAt(position, length)
  local payload = redis.call('LINDEX', KEYS.ready, position > length / 2 and position - length - 1 or position - 1)
  digestedBytes = digestedBytes + #payload
  return string.sub(redis.sha1hex(payload), 1, DIGEST_SIZE)
end

-- Returns the position that the last note's last item has now, or 0. Since any of the
-- tail's digests gives it away, one probe covers as many positions as there are digests.
local function findTail(behind, stride, from, length)
  local position = from
  for _ = 1, MAX_PROBES do
    if position < 1 or digestedBytes > DIGESTED_BYTES then
      break
    end
    local distance = behind[digestAt(position, length)]
    if distance and position + distance <= from and behind[digestAt(position + distance, length)] == 0 then
      return position + distance
    end
    position = position > 1 and math.max(position - stride, 1) or 0
  end
  return 0
end

-- Returns how many items of the last note are still there, and how many were taken.
local function compare(last, before, head, length)
  local behind, stride, distinct = {}, #last.tail / DIGEST_SIZE, true
  for i = 1, stride do
    local digest = string.sub(last.tail, (i - 1) * DIGEST_SIZE + 1, i * DIGEST_SIZE)
    distinct, behind[digest] = distinct and not behind[digest], stride - i
  end
  if head == last.head and distinct then
    return math.min(before, length), 0 -- what is missing was cancelled, not taken
  end
  local kept = findTail(behind, stride, math.min(head == last.head and before or before - 1, length), length)
  return kept, before - kept
end

local function lastNote()
  return redis.pcall('HMGET', KEYS.record, 'head', 'tail', 'marks', 'idle', 'unreported')
end

-- Returns the state of a ready list that has items, given the fields of the last note. Equal
-- payloads hide what is pushed and popped, so it also takes the number that the caller has
-- moved since then.
local function observe(fields, length, now, moved)
  local last, old, before = { head = fields[1], tail = fields[2] or '' }, {}, 0
  for count, time in string.gmatch(fields[3] or '', '(%d+):(%d+)') do
    before = tonumber(count)
    old[#old + 1] = { count = before, time = tonumber(time) }
  end

  local head = digestAt(1, length)
  local kept, taken = compare(last, before, head, length)
  local unreported = (tonumber(fields[5] or '') or 0) + length - kept - moved
  if unreported < 0 then
    kept, taken, unreported = math.max(kept + unreported, 0), taken - unreported, 0
  end

  local marks, counted = {}, 0
  for _, mark in ipairs(old) do
    local count = math.min(mark.count - taken, kept)
    if count > counted then
      marks[#marks + 1], counted = { count = count, time = mark.time }, count
    end
  end
  if length > counted then
    marks[#marks + 1] = { count = length, time = now }
  end
  return {
    head = head,
    kept = kept,
    marks = marks,
    idle = kept > 0 and taken == 0 and tonumber(fields[4] or '') or now,
    unreported = unreported,
    unchanged = length == before and taken == 0 and moved == 0,
  }
end

-- Drops the mark whose items lose least by getting the time of the next.
local function thin(marks)
  local closest = 2
  for i = 3, #marks - 1 do
    if marks[i + 1].time - marks[i - 1].time < marks[closest + 1].time - marks[closest - 1].time then
      closest = i
    end
  end
  table.remove(marks, closest)
end

-- Returns the fields for the next comparison.
local function noteOf(state, length)
  if #state.marks > MAX_MARKS then
    thin(state.marks)
  end
  local marks, tail = {}, ''
  for i, mark in ipairs(state.marks) do
    marks[i] = decimal(mark.count) .. ':' .. decimal(mark.time)
  end
  digestedBytes = DIGESTED_BYTES * 7 / 8 -- most of the budget is for the next note's search
  for position = length, math.max(length - TAIL_ITEMS + 1, 1), -1 do
    tail = digestAt(position, length) .. tail
    if digestedBytes > DIGESTED_BYTES then
      break
    end
  end
  return { state.head, tail, table.concat(marks, ' '), decimal(state.idle), decimal(state.unreported) }
end

local function saveWaiting(state, length)
  if not state.unchanged then
    local note = noteOf(state, length)
    redis.call('HSET', KEYS.record, 'head', note[1], 'tail', note[2], 'marks', note[3], 'idle', note[4], 'unreported', note[5])
  end
end

local function forgetWaiting()
  redis.call('HDEL', KEYS.record, 'head', 'tail', 'marks', 'idle', 'unreported')
end
