-- Runs one read. A client that sends plain reads to replicas sends scripts to the master.
--
-- KEYS  subject: any key of a queue
-- ARGV  the command's name, then its arguments after the key
-- Returns the command's reply.

local name = ARGV[1]
if name == 'hget' then
  return redis.call('HGET', KEYS.subject, ARGV[2])
elseif name == 'hmget' then
  return redis.call('HMGET', KEYS.subject, unpack(ARGV, 2))
elseif name == 'lindex' then
  return redis.call('LINDEX', KEYS.subject, ARGV[2])
elseif name == 'llen' then
  return redis.call('LLEN', KEYS.subject)
elseif name == 'lpos' then
  return redis.call('LPOS', KEYS.subject, unpack(ARGV, 2))
elseif name == 'get' then
  return redis.call('GET', KEYS.subject)
elseif name == 'pttl' then
  return redis.call('PTTL', KEYS.subject)
elseif name == 'type' then
  return redis.call('TYPE', KEYS.subject)
elseif name == 'zcard' then
  return redis.call('ZCARD', KEYS.subject)
elseif name == 'zcount' then
  return redis.call('ZCOUNT', KEYS.subject, ARGV[2], ARGV[3])
end
error('no such read')
