-- Counts a queue's items in every state, at one instant.
--
-- ARGV  the caller's clock
-- Returns {now in microseconds, head's due time or '', pending, listed, ready,
-- set aside, leased, retrying, retries that are due, dead, the time of the pause
-- in milliseconds or -1, the order list's setting}.
--#include clock
--#include order_setting
--#include rank

local micros = microsNow()
local paused = redis.call('GET', KEYS.paused)
return {
  micros,
  headScore() or '',
  redis.call('ZCARD', KEYS.timeout),
  redis.call('LLEN', KEYS.order),
  redis.call('LLEN', KEYS.ready),
  redis.call('ZCARD', KEYS.setAside),
  redis.call('ZCARD', KEYS.leases),
  redis.call('ZCARD', KEYS.retries),
  redis.call('ZCOUNT', KEYS.retries, '-inf', decimal(math.floor(micros / 1000))),
  redis.call('ZCARD', KEYS.dead),
  paused and (tonumber(paused) or 0) or -1,
  orderSetting(),
}
