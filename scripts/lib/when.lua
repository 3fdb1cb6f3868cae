--#include clock

local micros

-- Reads a due time, as milliseconds or as '+' and a delay in microseconds, and
-- returns it in decimal.
local function dueTime(when)
  if string.sub(when, 1, 1) ~= '+' then
    return when
  end
  micros = micros or microsNow()
  return decimal(math.ceil((micros + tonumber(string.sub(when, 2))) / 1000))
end
