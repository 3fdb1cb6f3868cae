-- Reads one pending item or, by key, the first due of the key's holders.
--
-- ARGV  a target, as in edit.lua
-- Returns {due time, entry, key or ''}; for a retry, {due time, '', key, payload}; {} if
-- there is none; or 'behind' or 'again', as edit.lua does.
--#include read_holders
--#include retry_keys

local due, name = ARGV[1], ARGV[2]
local item, retry
if due == '?' and keysAreBehind() then
  return 'behind'
elseif due == '' or due == '?' then
  local holders, again = readHolders(name, 1)
  if again then
    return 'again'
  end
  item, retry = holders[1], retriesHolding(name)[1]
else
  item = findByID(due, name)
end

local payload = retry and redis.call('HGET', KEYS.items, retry.id)
if payload and (not item or scoreValue(retry.due) < scoreValue(item.due)) then
  return { retry.due, '', name, payload }
end
return item and { item.due, item.entry, keyOf(item.tag) or '' } or {}
