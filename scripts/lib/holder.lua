-- How the key index names the item that holds a key: its tag, and its due time in six
-- bytes. That fits the allocator's class of 16 bytes, which decimal digits would not. A due
-- time that six bytes cannot hold goes before the tag, as 24 characters.

-- Takes the due time both as text and as a number.
local function packHolder(tag, due, n)
  if n < 0 or n >= 2 ^ 48 or n % 1 ~= 0 then
    return string.format('%24s', due) .. tag
  end
  local low = n % 2 ^ 24
  local high = (n - low) / 2 ^ 24
  local a, b, c, d = high % 65536, high % 256, low % 65536, low % 256
  return tag .. string.char((high - a) / 65536, (a - b) / 256, b, (low - c) / 65536, (c - d) / 256, d)
end

-- Returns the tag and the due time. Version 1 of the index has only the tag.
local function unpackHolder(holder)
  if #holder < 14 then
    return holder, nil
  elseif #holder > 24 then
    return string.sub(holder, 25), string.match(string.sub(holder, 1, 24), '%S+')
  end
  local a, b, c, d, e, f = string.byte(holder, #holder - 5, #holder)
  return string.sub(holder, 1, -7), string.format('%.0f', ((((a * 256 + b) * 256 + c) * 256 + d) * 256 + e) * 256 + f)
end
