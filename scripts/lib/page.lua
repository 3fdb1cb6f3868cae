--#include range
--#include rank

-- Returns {member, score, ...} for the page that follows a cursor, empty at the set's end.
local function pageAfter(score, after)
  local from, page, size = resumeRank(score, after), {}, 0
  local function fetch(first, last)
    local scored, members = redis.call('ZRANGE', KEYS.timeout, first, last, 'WITHSCORES'), {}
    for i = 2, #scored, 2 do
      size, members[i / 2] = size + 2, scored[i - 1]
      page[size - 1], page[size] = scored[i - 1], scored[i]
    end
    return members
  end
  local kept = #readRange(fetch, from, from + 500)
  for i = size, 2 * kept + 1, -1 do
    page[i] = nil
  end
  return page
end
