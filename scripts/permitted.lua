-- Asks the ACL about commands, and runs none of them.
--
-- KEYS  1 timeout set, which only picks the server
-- ARGV  for each command, the number of its words and then the words
-- Returns, for each command, 1 if it is allowed and 0 if not; or {} if the server
-- cannot say, as before Redis 7.

local results, i = {}, 1
while redis.acl_check_cmd and i <= #ARGV do
  local last = i + tonumber(ARGV[i])
  local known, allowed = pcall(redis.acl_check_cmd, unpack(ARGV, i + 1, last))
  results[#results + 1] = known and allowed and 1 or 0
  i = last + 1
end
return results
