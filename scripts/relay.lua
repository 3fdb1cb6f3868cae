-- Is edit.lua, and moves a relay's progress past the edits that it applies. It does nothing
-- unless the progress has the expected value, so no edit is applied twice or out of turn.
--
-- ARGV  those of edit.lua, whose mode is 'stop' or 'walk'; then the progress's field;
--       its expected value, or '' for none; and for each edit, its value after that edit
-- Returns what edit.lua does. If the progress has another value, the one answer is 'moved'.
--#include progress

local function edit(ARGV)
--#include ../edit
end

local fieldAt = 6 + 5 * (#ARGV - 7) / 6
if not progressIs(ARGV[fieldAt], ARGV[fieldAt + 1]) then
  return { 0, { 'moved' }, 0 }
end

local result, applied = edit({ unpack(ARGV, 1, fieldAt - 1) }), 0
for _, answer in ipairs(result[2]) do
  if type(answer) ~= 'number' then
    break
  end
  applied = applied + 1
end
if applied > 0 then
  setProgress(ARGV[fieldAt], ARGV[fieldAt + 1 + applied])
end
return result
