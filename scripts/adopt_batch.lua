-- Stores a batch that disown.lua took, and notes its ID in the same step. It does nothing
-- if a batch has been stored since the caller looked, so none is stored twice.
--
-- ARGV  the channel; the progress's field; the ID that the caller saw there; then the batch
-- Returns the number of entries stored.
--#include insert
--#include progress

if not progressIs(ARGV[2], ARGV[3]) then
  return 0
end
checkTypes()

for i = 5, #ARGV, 2 do
  insert(ARGV[i], ARGV[i + 1], '')
end
setProgress(ARGV[2], ARGV[4])
announceInserted(ARGV[1])
return (#ARGV - 4) / 2
