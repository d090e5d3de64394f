-- Members of an encoded set, in the form of rows.lua, with false for each that is absent. An entry
-- is a head. ARGV is the options, "1" for payloads, "1" for deadlines, and the members.

local set = require("records")

set.measure()
local members = {}
for i = 1, #ARGV - 3 do
    members[i] = ARGV[3 + i]
end
local heads = set.heads(members)
local payloads = ARGV[2] == "1" and set.payloads(members) or {}
local deadlines = (ARGV[3] == "1" or set.expired > 0) and set.deadlines(members) or {}
for i = 1, #deadlines do
    heads[i] = heads[i] and deadlines[i] > set.now and heads[i]
end
return cmsgpack.pack({ set.now or 0, set.size, set.sequence }, heads, payloads, deadlines)
