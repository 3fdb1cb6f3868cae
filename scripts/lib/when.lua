--#include clock

local micros, lastWhen, lastDue

-- Reads a due time, as milliseconds or as '+' and a delay in microseconds, and
-- returns it in decimal.
local function dueTime(when)
  if when ~= lastWhen then
    lastWhen, lastDue = when, when
    if string.byte(when, 1) == 43 then -- '+'
      micros = micros or microsNow()
      lastDue = decimal(math.ceil((micros + tonumber(string.sub(when, 2))) / 1000))
    end
  end
  return lastDue
end
