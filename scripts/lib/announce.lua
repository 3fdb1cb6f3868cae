-- Wakes transfers when the head of the timeout set may have moved forward.
--#include clock

-- Each message replaces Java's only timer, so it must carry the true head. A
-- user without channels is no error: the entries are stored, and polling works.
local function announce(channel, earliestAdded)
  if redis.call('ZCOUNT', KEYS.timeout, '-inf', '(' .. earliestAdded) == 0 then
    local head = redis.call('ZRANGE', KEYS.timeout, '0', '0', 'WITHSCORES')[2]
    redis.pcall('PUBLISH', channel, decimal(scoreValue(head)))
  end
end
