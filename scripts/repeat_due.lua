-- Reads a page of the repeats whose time has come, and the first whose time has not.
--
-- ARGV  the caller's clock; how many to pass over; the most to return
-- Returns {now in microseconds, {name, time, schedule or '', ...}}.
--#include clock
--#include repeats

local now = microsNow()
local from = tonumber(ARGV[2])
local dueCount = redis.call('ZCOUNT', KEYS.repeatsDue, '-inf', decimal(math.floor(now / 1000)))
local to = math.min(dueCount, from + tonumber(ARGV[3]) - 1)

local rows = {}
local members = redis.call('ZRANGE', KEYS.repeatsDue, math.min(from, to), to, 'WITHSCORES')
for i = 1, #members, 2 do
  rows[#rows + 1] = members[i]
  rows[#rows + 1] = members[i + 1]
  rows[#rows + 1] = scheduleOf(members[i]) or ''
end
return { now, rows }
