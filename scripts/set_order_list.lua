-- Turns the order list off, or begins its rebuild, which sort.lua finishes.
--
-- ARGV  'off' or 'rebuilding'
-- Returns the setting after the call, which stays as it was if the list is longer than
-- the timeout set, and so holds payloads that exist nowhere else.
--#include order_list
--#include sort_copy

local setting = orderSetting()
local hasOrphans = redis.call('LLEN', KEYS.order) > redis.call('ZCARD', KEYS.timeout)
redis.call('LLEN', KEYS.sorting)

if ARGV[1] == 'off' and setting ~= 'off' and not hasOrphans or ARGV[1] == 'rebuilding' and setting == 'off' then
  dropOrderList() -- a removal first, so that a full Redis allows the rest
  dropSort()
  redis.call('SET', KEYS.orderSetting, ARGV[1])
  return ARGV[1]
end
return setting
