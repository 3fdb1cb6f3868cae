-- Reads some of the names of a queue's repeats.
--
-- ARGV  HSCAN's cursor
-- Returns {the next cursor, {name, ...}}.

local scan = redis.call('HSCAN', KEYS.repeats, ARGV[1], 'MATCH', 's*', 'COUNT', '500')
local names = {}
for i = 1, #scan[2], 2 do
  names[#names + 1] = string.sub(scan[2][i], 2)
end
return { scan[1], names }
