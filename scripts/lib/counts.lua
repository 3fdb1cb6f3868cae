--#include clock
--#include order_setting
--#include rank
--#include waiting

-- Returns {now in microseconds, head's due time or '', pending, listed, ready,
-- set aside, leased, retrying, retries that are due, dead, the time of the pause
-- in milliseconds or -1, the order list's setting, the record's name or '', the time
-- since which the oldest ready item has waited or 0, and since which none was taken or 0,
-- the transit list's length}.
local function countItems()
  local micros = microsNow()
  local now = math.floor(micros / 1000)
  local paused = redis.call('GET', KEYS.paused)
  local name = redis.pcall('HGET', KEYS.record, 'name')
  local ready, retrying = redis.call('LLEN', KEYS.ready), redis.call('ZCARD', KEYS.retries)
  local waiting = ready > 0 and name == KEYS.ready and observe(lastNote(), ready, now, 0)
  return {
    micros,
    headScore() or '',
    redis.call('ZCARD', KEYS.timeout),
    redis.call('LLEN', KEYS.order),
    ready,
    redis.call('ZCARD', KEYS.setAside),
    redis.call('ZCARD', KEYS.leases),
    retrying,
    retrying > 0 and redis.call('ZCOUNT', KEYS.retries, '-inf', decimal(now)) or 0,
    redis.call('ZCARD', KEYS.dead),
    paused and (tonumber(paused) or 0) or -1,
    orderSetting(),
    type(name) == 'string' and name or '',
    waiting and waiting.marks[1].time or 0,
    waiting and waiting.idle or 0,
    redis.call('LLEN', KEYS.transit),
  }
end
