-- Drops the keys of items that Java has transferred or removed, a bounded step at a time.
--#include offer_keys

local FIELDS_PER_SWEEP, SURE_CHECKS = 1000, 8

-- Reads on in the index. An item has left if it was due before the head, or if nothing is
-- due at its time, which costs a command to ask, and is asked for so many.
local function sweepKeys(count, checks)
  local cursor = redis.call('HGET', KEYS.keyIndex, 'sweep') or '0'
  local page = redis.call('HSCAN', KEYS.keyIndex, cursor, 'COUNT', count)
  local head, fields, tags, stale = scoreValue(headScore()), page[2], {}, {}
  for i = 1, #fields, 2 do
    local kind, tag, due = sub(fields[i], 1, 1), sub(fields[i], 2), fields[i + 1]
    if kind == 'k' then
      tag, due = unpackHolder(due)
    end
    if due and (kind == 'k' or kind == 'd') and #tags < FIELDS_PER_SWEEP then
      checks = checks - 1
      if scoreValue(due) < head or checks >= 0 and redis.call('ZCOUNT', KEYS.timeout, due, due) == 0 then
        tags[#tags + 1], stale[#stale + 1] = tag, fields[i]
      end
    end
  end
  unbindTags(tags)
  redis.call('HDEL', KEYS.keyIndex, '', unpack(stale)) -- a removal, so that a full Redis allows the rest
  redis.call('HSET', KEYS.keyIndex, 'sweep', page[1])
end

-- Sweeps if the index has far more than two fields for each pending item, and reports
-- whether it did. Takes the number of items that the caller has just added.
local function dropStaleKeys(added)
  local indexed, pending = redis.call('HLEN', KEYS.keyIndex) / 2 - 3, redis.call('ZCARD', KEYS.timeout)
  local overfull = indexed > 1.25 * pending
  if overfull then
    local count = FIELDS_PER_SWEEP + 2 * added
    sweepKeys(count, indexed > 2 * pending and count or SURE_CHECKS)
  end
  return overfull
end
