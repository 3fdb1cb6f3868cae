-- Hands out the answers to deferred edits. It follows in one pipeline the call of
-- edit.lua that may have walked the order list, and times that walk.
--
-- ARGV  the caller's clock; how many of the tickets, from the first on, to withdraw if
--       they have no answer yet; then the tickets
-- Returns {the microseconds until the next walk, an answer for each ticket}: that of
-- edit.lua; 'again' if it was withdrawn; the ticket if it still waits; or 'lost'.
--#include deferred

local now = microsNow()
timeWalk(now)

-- If the set was evicted, no walk will find the edits.
local withdrawn = countDeferred() == 0 and #ARGV or tonumber(ARGV[2])
local answers, finished = {}, {}
if #ARGV > 2 then
  for i, value in ipairs(redis.call('HMGET', KEYS.removals, unpack(ARGV, 3))) do
    local ticket = ARGV[i + 2]
    if not value then
      answers[i] = 'lost'
    elseif string.sub(value, 1, 1) == '=' then
      answers[i] = string.find(value, '^=%d') and tonumber(string.sub(value, 2)) or string.sub(value, 2)
    elseif i <= withdrawn then
      answers[i] = 'again'
    end
    finished[#finished + 1] = answers[i] and ticket
    answers[i] = answers[i] or ticket
  end
end
forgetTickets(finished)
return { (restLeft(now)), answers }
