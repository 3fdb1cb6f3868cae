-- Counts the parts of a queue's repeats, at one instant.
--
-- Returns {fields of their definitions, which are two for each; their times}.

return { redis.call('HLEN', KEYS.repeats), redis.call('ZCARD', KEYS.repeatsDue) }
