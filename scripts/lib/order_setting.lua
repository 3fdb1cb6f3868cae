-- Whether the queue keeps its order list: 'on', 'off' or 'rebuilding'. Scripts read
-- it on every call, so that all processes change over at the same instant.
local function orderSetting()
  local setting = redis.pcall('GET', KEYS.orderSetting)
  return (setting == 'off' or setting == 'rebuilding') and setting or 'on'
end
