-- Removes the later copy of an entry that the order list holds twice.
--
-- ARGV  the entry
-- Returns 1, or 0 if there was no second copy.

if not redis.call('LPOS', KEYS.order, ARGV[1], 'RANK', '2') then
  return 0
end
return redis.call('LREM', KEYS.order, '-1', ARGV[1])
