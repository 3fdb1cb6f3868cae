-- Reads the pending items that hold a key, up to 500 or a mebibyte of them.
--
-- ARGV  '?' or '', as in edit.lua; the key
-- Returns {1 if that is all of them, {due time, entry, ...}}, or 'behind' or 'again', as
-- edit.lua does.
--#include read_holders

if ARGV[1] == '?' and keysAreBehind() then
  return 'behind'
end
local items, again = readHolders(ARGV[2], HOLDERS_AT_ONCE)
if again then
  return 'again'
end
local rows, bytes = {}, 0
for i, item in ipairs(items) do
  if bytes < MIB then
    rows[2 * i - 1], rows[2 * i], bytes = item.due, item.entry, bytes + #item.entry
  end
end
return { #rows == 2 * #items and #items < HOLDERS_AT_ONCE and 1 or 0, rows }
