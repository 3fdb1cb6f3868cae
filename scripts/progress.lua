-- Moves a relay's progress, unless another relay has moved it or Redis has lost it.
--
-- ARGV  the field; its expected value, or '' for none; its new value
-- Returns 1 if it did, and otherwise 0.
--#include progress

if not progressIs(ARGV[1], ARGV[2]) then
  return 0
end
setProgress(ARGV[1], ARGV[3])
return 1
