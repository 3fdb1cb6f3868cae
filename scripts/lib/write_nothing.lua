-- WAIT covers only its own connection's writes. So to confirm what an earlier call
-- stored, a call must write something, which it may at once undo.
local function writeNothing()
  redis.call('HDEL', KEYS.keyIndex, '') -- a removal first, so that a full Redis allows the rest
  redis.call('HSET', KEYS.keyIndex, '', '')
  redis.call('HDEL', KEYS.keyIndex, '')
end
