-- Adds to an encoded set. ARGV is the options, a call, its flags and ttl, and then the writes. Each
-- is a member and a value; if the value has one byte more than it needs, a payload follows.

local put, set = require("put"), require("records")

local call = ARGV[2]
local nx, xx, gt, lt, has_ttl, ttl = struct.unpack(">BBBBBd", ARGV[3])
set.open(true)

---@type Request
local request = {
    nx = nx == 1,
    xx = xx == 1,
    gt = gt == 1,
    lt = lt == 1,
    increments = call == "incr" or call == "incr_many",
    deadline = has_ttl == 1 and set.deadline_after(ttl) or nil,
    before = call == "incr_many" and {} or nil,
}
local value_size, sequence = set.score_size + (request.increments and 1 or 0), set.sequence

local counts, at, index, outcome, score = { [0] = 0, 0, 0 }, 4, 0, nil, nil
while ARGV[at] and outcome ~= false do
    local payload = #ARGV[at + 1] > value_size and ARGV[at + 2] or nil
    outcome, score = put.write(request, ARGV[at], ARGV[at + 1], payload)
    counts[outcome or 0] = counts[outcome or 0] + 1
    at, index = at + (payload and 3 or 2), index + 1
end
if outcome == false and request.before then
    put.undo(request)
    set.sequence = sequence
end
set.close()

if outcome == false then
    return { index - 1, score }
elseif call == "add" then
    return outcome or 0
elseif call == "add_many" then
    return { counts[1], counts[2] }
end
return (call == "setdefault" or (call == "incr" and outcome)) and score or nil
