-- Counts a queue's items in every state, at one instant.
--
-- KEYS  1 timeout set, 2 order list, 3 ready list, 4 set-aside entries,
--       5 leases, 6 retries, 7 dead letters
-- ARGV  the caller's clock
-- Returns {now in microseconds, head's due time or '', pending, listed, ready,
-- set aside, leased, retrying, retries that are due, dead}.
--#include clock
--#include rank

local micros = microsNow()
return {
  micros,
  headScore() or '',
  redis.call('ZCARD', KEYS[1]),
  redis.call('LLEN', KEYS[2]),
  redis.call('LLEN', KEYS[3]),
  redis.call('ZCARD', KEYS[4]),
  redis.call('ZCARD', KEYS[5]),
  redis.call('ZCARD', KEYS[6]),
  redis.call('ZCOUNT', KEYS[6], '-inf', decimal(math.floor(micros / 1000))),
  redis.call('ZCARD', KEYS[7]),
}
