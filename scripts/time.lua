-- Shows whether scripts can read the server's clock.
--
-- Returns TIME's error, or ''.

return redis.pcall('TIME').err or ''
