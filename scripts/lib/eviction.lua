-- Under a volatile- policy a full Redis evicts whatever has an expiry. For a key that decides
-- what happens to items a leak is the lesser harm, also where the policy is unknown.

local function expiryInvitesEviction()
  local info = redis.pcall('INFO', 'memory')
  return type(info) ~= 'string' or not string.find(info, 'maxmemory_policy:', 1, true) or string.find(info, 'maxmemory_policy:volatile', 1, true)
end
