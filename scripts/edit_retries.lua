-- Deletes retries, or gives them new due times. One that moves keeps its ID, its
-- attempts and its key.
--
-- ARGV  two for each: its ID; its new due time, or '' to delete it
-- Returns the number that were still waiting for a retry.
--#include retry_keys
--#include work

anyRetryKeys()
beginWrites()

local found, deleted = 0, {}
for i = 1, #ARGV, 2 do
  local id, due = ARGV[i], ARGV[i + 1]
  if redis.call('ZSCORE', KEYS.retries, id) then
    found = found + 1
    if due ~= '' then
      redis.call('ZADD', KEYS.retries, due, id)
    else
      redis.call('ZREM', KEYS.retries, id)
      forget(id)
      deleted[#deleted + 1] = id
    end
  end
end
unbindRetryKeys(deleted)
return found
