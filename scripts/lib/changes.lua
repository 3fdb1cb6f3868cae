-- An export reads a queue in the order that items pass through it, so it would miss an
-- item that goes the other way. Such changes are logged, and changes.lua reads the log.
-- It is always kept, so that an export needs no right to write.

-- An export that falls this many changes behind has to read the queue again.
local CHANGES_KEPT = 20000
local CHANGES_LIFETIME_MS = '600000' -- store/changes.go has it too

-- The change of a pending item's ID. An item that was not pending has no old one.
local function changeOfID(old, due, tag)
  return (old and old.due or '0') .. ' ' .. due .. ' ' .. #tag .. ' ' .. tag .. (old and old.tag or '')
end

-- Takes results of changeOfID, and the IDs of workers' items that went back to the ready
-- list. A failure must not fail the change itself.
local function logChanges(changes)
  local length = #changes > 0 and redis.pcall('RPUSH', KEYS.changes, unpack(changes))
  if type(length) == 'number' then
    redis.call('PEXPIRE', KEYS.changes, CHANGES_LIFETIME_MS)
    if length > CHANGES_KEPT + 1000 then
      redis.call('LTRIM', KEYS.changes, -CHANGES_KEPT, '-1')
    end
  end
end
