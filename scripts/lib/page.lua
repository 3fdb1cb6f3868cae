--#include range
--#include rank

-- Returns {member, score, ...} for the page that follows a cursor, empty at the set's end.
local function pageAfter(score, after)
  local from, page = resumeRank(score, after), {}
  for i, member in ipairs(readRange(ranked, from, from + 500)) do
    page[2 * i - 1], page[2 * i] = member, redis.call('ZSCORE', KEYS.timeout, member)
  end
  return page
end
