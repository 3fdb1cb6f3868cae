-- A reschedule gives an occurrence a new ID, and may put it after later occurrences. So that
-- stopping its repeat still finds it, occurrences is a hash from 't'..tag to the repeat's
-- name, and from 'n'..name to the IDs, each a due time, a space and a tag. Some may have left.
--#include clock
--#include find

-- Iterates over due times and tags.
local function followedOf(name)
  return string.gmatch(redis.call('HGET', KEYS.occurrences, 'n' .. name) or '', '(%S+) (........)')
end

-- Adds an occurrence, in place of the one with oldTag if given, and drops earlier ones that have left.
local function followOccurrence(name, due, tag, oldTag)
  local ids = {}
  for otherDue, otherTag in followedOf(name) do
    if otherTag == tag or otherTag == oldTag or scoreValue(otherDue) <= scoreValue(due) and not findByID(otherDue, otherTag) then
      redis.call('HDEL', KEYS.occurrences, 't' .. otherTag)
    else
      ids[#ids + 1] = otherDue .. ' ' .. otherTag
    end
  end
  redis.call('HSET', KEYS.occurrences, 't' .. tag, name, 'n' .. name, table.concat(ids) .. due .. ' ' .. tag)
end

-- Takes the old tags of rescheduled items, each after a 't', and the items that they became.
local function followRescheduled(oldFields, items)
  local names, namesOfNew = redis.pcall('HMGET', KEYS.occurrences, unpack(oldFields)), {}
  for i, item in ipairs(items) do
    local oldTag = sub(oldFields[i], 2)
    local name = names[i] or namesOfNew[oldTag]
    if name then
      followOccurrence(name, item.due, item.tag, oldTag)
      namesOfNew[item.tag] = name
    end
  end
end

local function unfollowOccurrences(name)
  for _, tag in followedOf(name) do
    redis.call('HDEL', KEYS.occurrences, 't' .. tag)
  end
  redis.call('HDEL', KEYS.occurrences, 'n' .. name)
end
