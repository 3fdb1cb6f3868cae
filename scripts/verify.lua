-- Shows which key arrives here, and whether the server has LPOS, the newest command
-- that scripts need.
--
-- Returns {the key, LPOS's error or ''}.

local reply = redis.pcall('LPOS', KEYS.ready, '', 'MAXLEN', '1')
return { KEYS.ready, type(reply) == 'table' and reply.err or '' }
