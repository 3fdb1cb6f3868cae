--#include clock

local micros, lastWhen, lastDue, lastNumber

-- Reads a due time, as milliseconds or as '+' and a delay in microseconds, and
-- returns it in decimal and as a number.
local function dueTime(when)
  if when ~= lastWhen then
    lastWhen = when
    if string.byte(when, 1) == 43 then -- '+'
      micros = micros or microsNow()
      lastNumber = math.ceil((micros + string.sub(when, 2)) / 1000)
      lastDue = decimal(lastNumber)
    else
      lastDue, lastNumber = when, tonumber(when)
    end
  end
  return lastDue, lastNumber
end
