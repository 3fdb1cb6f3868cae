-- Looks for payloads among the first entries of the order list, or in one page of the
-- timeout set.
--
-- ARGV  'list', the most entries to read, and ''; or 'set', the cursor's score or '',
--       and the cursor's entry. Then the payloads, each as often as it is wanted. With
--       no payload, every entry matches.
-- Returns {{score, entry, ...} of the matches in order, the next cursor's score, its
-- entry}. There is no cursor at the end of the set.
--#include entry
--#include order_setting
--#include range
--#include rank

local PAGE = 2000

local wanted, sizes, missing = {}, {}, #ARGV - 3
for i = 4, #ARGV do
  local payload = ARGV[i]
  wanted[payload], sizes[#payload] = (wanted[payload] or 0) + 1, true
end
local all, matches = missing == 0, {}

-- Returns true when all are found. Sizes come first, so most payloads are never copied.
local function match(entries)
  for i = 1, #entries do
    local entry = entries[i]
    local size = #entry
    if all or sizes[size - 16] and wanted[sub(entry, 17)] or sizes[size - 17] and wanted[sub(entry, 18)] then
      local payload = payloadOf(entry)
      local score = payload and (all or (wanted[payload] or 0) > 0) and redis.call('ZSCORE', KEYS.timeout, entry)
      if score then
        matches[#matches + 1] = score
        matches[#matches + 1] = entry
      end
      if score and not all then
        wanted[payload], missing = wanted[payload] - 1, missing - 1
        if missing == 0 then
          return true
        end
      end
    end
  end
  return false
end

if ARGV[1] == 'set' then
  local from = resumeRank(ARGV[2], ARGV[3])
  local page = readRange(ranked, from, from + PAGE)
  if match(page) or #page == 0 then
    return { matches }
  end
  return { matches, redis.call('ZSCORE', KEYS.timeout, page[#page]), page[#page] }
end

local function listed(from, to)
  return redis.call('LRANGE', KEYS.order, from, to)
end
for chunk in chunks(listed, 0, orderSetting() == 'on' and tonumber(ARGV[2]) or 0, { bytes = 2 * MIB }) do
  if match(chunk) then
    break
  end
end
return { matches }
