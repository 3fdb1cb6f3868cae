-- Tries each command that scripts use on a scratch key, and leaves nothing behind.
--
-- KEYS  probe: the scratch key; any others whose access is to be tried follow it
-- ARGV  '1' to try the commands, '' to try only the keys
-- Returns {command, error, ...} for those that failed, for whatever cause.

local failures = {}
local function note(command, reply)
  local failed = type(reply) == 'table' and reply.err
  if failed then
    failures[#failures + 1] = command
    failures[#failures + 1] = reply.err
  end
  return failed
end

if ARGV[1] == '' then
  return failures
end

-- None of these changes a key that does not exist.
note('GET', redis.pcall('GET', KEYS.probe))
note('HDEL', redis.pcall('HDEL', KEYS.probe, 'x'))
note('HGET', redis.pcall('HGET', KEYS.probe, 'x'))
note('HINCRBY', redis.pcall('HINCRBY', KEYS.probe, 'x', 'no number'))
note('HLEN', redis.pcall('HLEN', KEYS.probe))
note('HMGET', redis.pcall('HMGET', KEYS.probe, 'x'))
note('LINDEX', redis.pcall('LINDEX', KEYS.probe, '0'))
note('LLEN', redis.pcall('LLEN', KEYS.probe))
note('LPOS', redis.pcall('LPOS', KEYS.probe, 'x'))
note('LRANGE', redis.pcall('LRANGE', KEYS.probe, '0', '0'))
note('LREM', redis.pcall('LREM', KEYS.probe, '0', 'x'))
note('LSET', redis.pcall('LSET', KEYS.probe, '0', 'x'))
note('LTRIM', redis.pcall('LTRIM', KEYS.probe, '0', '0'))
note('PERSIST', redis.pcall('PERSIST', KEYS.probe))
note('PEXPIRE', redis.pcall('PEXPIRE', KEYS.probe, '1'))
note('PEXPIREAT', redis.pcall('PEXPIREAT', KEYS.probe, '1'))
note('PTTL', redis.pcall('PTTL', KEYS.probe))
note('RENAME', redis.pcall('RENAME', KEYS.probe, KEYS.probe))
note('SET', redis.pcall('SET', KEYS.probe, 'x', 'XX'))
note('TYPE', redis.pcall('TYPE', KEYS.probe))
note('ZADD', redis.pcall('ZADD', KEYS.probe, 'no number', 'x'))
note('ZCARD', redis.pcall('ZCARD', KEYS.probe))
note('ZCOUNT', redis.pcall('ZCOUNT', KEYS.probe, '0', '0'))
note('ZRANGE', redis.pcall('ZRANGE', KEYS.probe, '0', '0'))
note('ZRANGEBYSCORE', redis.pcall('ZRANGEBYSCORE', KEYS.probe, '0', '0'))
note('ZRANK', redis.pcall('ZRANK', KEYS.probe, 'x'))
note('ZREM', redis.pcall('ZREM', KEYS.probe, 'x'))
note('ZREMRANGEBYRANK', redis.pcall('ZREMRANGEBYRANK', KEYS.probe, '0', '0'))
note('ZREVRANGE', redis.pcall('ZREVRANGE', KEYS.probe, '0', '0'))
note('ZSCORE', redis.pcall('ZSCORE', KEYS.probe, 'x'))

-- These create it, so they are tried only if it can be removed.
if not note('UNLINK', redis.pcall('UNLINK', KEYS.probe)) then
  note('HSET', redis.pcall('HSET', KEYS.probe, 'x', 'x'))
  note('INCR', redis.pcall('INCR', KEYS.probe))
  note('LPUSH', redis.pcall('LPUSH', KEYS.probe, 'x'))
  note('RPUSH', redis.pcall('RPUSH', KEYS.probe, 'x'))
  redis.call('UNLINK', KEYS.probe)
end
return failures
