-- Tries each command that scripts use on a scratch key, and leaves nothing behind.
--
-- KEYS  1 the scratch key, and any others whose access is to be tried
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
note('GET', redis.pcall('GET', KEYS[1]))
note('HDEL', redis.pcall('HDEL', KEYS[1], 'x'))
note('HGET', redis.pcall('HGET', KEYS[1], 'x'))
note('HINCRBY', redis.pcall('HINCRBY', KEYS[1], 'x', 'no number'))
note('HLEN', redis.pcall('HLEN', KEYS[1]))
note('HMGET', redis.pcall('HMGET', KEYS[1], 'x'))
note('LINDEX', redis.pcall('LINDEX', KEYS[1], 0))
note('LLEN', redis.pcall('LLEN', KEYS[1]))
note('LPOS', redis.pcall('LPOS', KEYS[1], 'x'))
note('LRANGE', redis.pcall('LRANGE', KEYS[1], 0, 0))
note('LREM', redis.pcall('LREM', KEYS[1], 0, 'x'))
note('LSET', redis.pcall('LSET', KEYS[1], 0, 'x'))
note('LTRIM', redis.pcall('LTRIM', KEYS[1], 0, 0))
note('PERSIST', redis.pcall('PERSIST', KEYS[1]))
note('PEXPIRE', redis.pcall('PEXPIRE', KEYS[1], 1))
note('PEXPIREAT', redis.pcall('PEXPIREAT', KEYS[1], 1))
note('PTTL', redis.pcall('PTTL', KEYS[1]))
note('RENAME', redis.pcall('RENAME', KEYS[1], KEYS[1]))
note('SET', redis.pcall('SET', KEYS[1], 'x', 'XX'))
note('TYPE', redis.pcall('TYPE', KEYS[1]))
note('ZADD', redis.pcall('ZADD', KEYS[1], 'no number', 'x'))
note('ZCARD', redis.pcall('ZCARD', KEYS[1]))
note('ZCOUNT', redis.pcall('ZCOUNT', KEYS[1], 0, 0))
note('ZRANDMEMBER', redis.pcall('ZRANDMEMBER', KEYS[1]))
note('ZRANGE', redis.pcall('ZRANGE', KEYS[1], 0, 0))
note('ZRANGEBYSCORE', redis.pcall('ZRANGEBYSCORE', KEYS[1], 0, 0))
note('ZRANK', redis.pcall('ZRANK', KEYS[1], 'x'))
note('ZREM', redis.pcall('ZREM', KEYS[1], 'x'))
note('ZREMRANGEBYRANK', redis.pcall('ZREMRANGEBYRANK', KEYS[1], 0, 0))
note('ZREVRANGE', redis.pcall('ZREVRANGE', KEYS[1], 0, 0))
note('ZSCORE', redis.pcall('ZSCORE', KEYS[1], 'x'))

-- These create it, so they are tried only if it can be removed.
if not note('UNLINK', redis.pcall('UNLINK', KEYS[1])) then
  note('HSET', redis.pcall('HSET', KEYS[1], 'x', 'x'))
  note('INCR', redis.pcall('INCR', KEYS[1]))
  note('LPUSH', redis.pcall('LPUSH', KEYS[1], 'x'))
  note('RPUSH', redis.pcall('RPUSH', KEYS[1], 'x'))
  redis.call('UNLINK', KEYS[1])
end
return failures
