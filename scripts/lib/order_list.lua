--#include arrivals
--#include order_setting

-- Java and older releases go on appending while the list is off. Every change to the
-- timeout set drops what they wrote, so the list never holds an entry that has left.
local function dropOrderList()
  noteArrivals()
  redis.call('UNLINK', KEYS.order)
end

-- Lists entries that have just been added to the timeout set.
local function appendEntries(setting, entries)
  if setting == 'off' then
    dropOrderList()
  else
    noteArrivals()
    redis.call('RPUSH', KEYS.order, unpack(entries))
  end
end
