-- A score under which a sorted set can list the many holders of one key.
local function keyDigest(key)
  local hex = redis.sha1hex(key)
  return string.format('%.0f', tonumber(string.sub(hex, 1, 6), 16) * 16777216 + tonumber(string.sub(hex, 7, 12), 16))
end
