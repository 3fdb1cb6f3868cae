-- Declares a repeat, or changes its payload or its schedule.
--
-- ARGV  the caller's clock; the channel; the name; the schedule; an entry with the
--       payload; the first due time, as in lib/when.lua, should one be needed; '1' if
--       it skips while busy, and so has no pending occurrence
-- Returns {now in microseconds, the time of the latest occurrence}. The time is ''
-- if a first one is needed and the one given is not in the future.
--#include remove_item
--#include followed
--#include insert
--#include occurrence
--#include repeats
--#include when
--#include write_nothing

local name, schedule, entry = ARGV[3], ARGV[4], ARGV[5]
local now = microsNow()

checkTypes()
checkRepeatTypes()
redis.call('ZCARD', KEYS.timeout)

local oldEntry, due = latestEntry(name), latestTime(name)
local sameSchedule = oldEntry and due and scheduleOf(name) == schedule
local old = findOccurrence(oldEntry)
if sameSchedule and payloadOf(oldEntry) == payloadOf(entry) then
  if old and not redis.call('HGET', KEYS.occurrences, 't' .. old.tag) then -- an earlier release added it
    redis.call('HDEL', KEYS.occurrences, '') -- a removal first, so that a full Redis allows the rest
    followOccurrence(name, old.due, old.tag, nil)
  end
  writeNothing()
  return { now, due }
end

if sameSchedule then
  due = decimal(scoreValue(due))
else
  due = dueTime(ARGV[6])
  if tonumber(due) * 1000 <= now then
    return { now, '' }
  end
  if old and scoreValue(old.due) * 1000 <= now then
    old = nil -- it fell due under the old schedule, and only awaits transfer
  end
end

recordRepeat(name, schedule, entry, due)
-- A new payload does not bring back an occurrence that has left.
if ARGV[7] ~= '1' and (old or not sameSchedule) then
  insert(entry, due, '')
  followOccurrence(name, due, tagOf(entry), old and old.tag)
end
if old then
  removeItem(findOccurrence(oldEntry))
end
announceInserted(ARGV[2])
return { now, due }
