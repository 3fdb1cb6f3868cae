-- Reads all that a queue's health is judged by, at one instant. It writes nothing, and
-- the queue may have no record, so the caller keeps a note of the ready list for itself.
--
-- ARGV  the caller's clock; for how many seconds to count ahead; the five fields of its
--       last note, if it has one
-- Returns {the counts of lib/counts.lua; {expired leases, the first one's end} or {}; the
-- first due retry's time or ''; {1 if each repeat has all its parts, and of the first one:
-- name, time, schedule}; {the time since which the oldest ready item has waited, and since
-- which none was taken, the items left of the last note, the next note} or {}; the pending
-- items due by now and by each further second, or {} if there are none}.
--#include counts
--#include repeats

local counts = countItems()
local now, head, ready, leased, retriesDue = math.floor(counts[1] / 1000), counts[2], counts[5], counts[7], counts[9]

local expired = leased > 0 and redis.call('ZCOUNT', KEYS.leases, '-inf', '(' .. decimal(now)) or 0
local leases = expired > 0 and { expired, redis.call('ZRANGE', KEYS.leases, 0, 0, 'WITHSCORES')[2] } or {}
local firstRetry = retriesDue > 0 and redis.call('ZRANGE', KEYS.retries, 0, 0, 'WITHSCORES')[2] or ''

local definitions, times = redis.call('HLEN', KEYS.repeats), redis.call('ZCARD', KEYS.repeatsDue)
local repeats = { definitions == 2 * times and 1 or 0 }
if times > 0 then
  local first = redis.call('ZRANGE', KEYS.repeatsDue, 0, 0, 'WITHSCORES')
  repeats[2], repeats[3], repeats[4] = first[1], first[2], scheduleOf(first[1]) or ''
end

local seen = {}
if ready > 0 then
  local last = { ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7] }
  local state = observe(last, ready, now, 0)
  seen = { state.marks[1].time, state.idle, state.kept, state.unchanged and last or noteOf(state, ready) }
end

-- Most queues have nothing due soon. A score that tonumber cannot read may be.
local dueBy, seconds = {}, tonumber(ARGV[2])
if head ~= '' and (tonumber(head) or 0) <= now + 1000 * seconds then
  for second = 0, seconds do
    dueBy[second + 1] = redis.call('ZCOUNT', KEYS.timeout, '-inf', decimal(now + 1000 * second))
  end
end
return { counts, leases, firstRetry, repeats, seen, dueBy }
