-- interop.lua FILE CURSOR: prints the next ten entries and their cursor, removes the last
-- and saves.
local zset = require "zset"

local path, after = ...
local board = assert(zset.load(path))
local members, scores, cursor = board:page(10, {after = after})
for i, member in ipairs(members) do print(member, scores[i]) end
print(cursor)
board:remove(members[#members])
board:save(path)
