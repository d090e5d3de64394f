-- One write to an encoded set that is open, as plan_record and plan_eviction decide it in libzset.

local add_scores, precedes, set = require("add_scores"), require("precedes"), require("records")

local hash, order, deadlines = KEYS[1], KEYS[2], KEYS[3]
local UNCHANGED, ADDED, UPDATED = 0, 1, 2
local put = {}

---@class Request
---@field nx boolean
---@field xx boolean
---@field gt boolean
---@field lt boolean
---@field increments boolean
---@field deadline number? the write's own
---@field before table<string, table>? gets each member as it was, for put.undo

---@param request Request
---@param member string
local function remember(request, member)
    if request.before and not request.before[member] then
        local one = { member }
        request.before[member] = {
            head = set.heads(one)[1],
            payload = set.payloads(one)[1],
            deadline = set.deadlines(one)[1],
        }
    end
end

-- The new sort key goes in before the old one comes out. An order that was empty for a moment
-- would be deleted, and lose its expiry.
---@param member string
---@param old string|false its head
---@param head string
---@param payload string|false|nil
---@param deadline number?
local function store(member, old, head, payload, deadline)
    if head ~= old then
        redis.call("ZADD", order, "0", head .. member)
        redis.call("HSET", hash, "m" .. member, head)
        if old then
            redis.call("ZREM", order, old .. member)
        else
            set.size = set.size + 1
        end
    end
    if payload then
        redis.call("HSET", hash, "p" .. member, payload)
    end
    if deadline then
        redis.call("ZADD", deadlines, deadline, member)
    end
end

local function advance_sequence()
    local high, low = struct.unpack(">I4I4", set.sequence)
    low = low + set.direction
    set.sequence = struct.pack(">I4I4", high + math.floor(low / 2 ^ 32), low % 2 ^ 32)
end

---@param key string a new member's sort key
---@return string? member the last in the set's order, unless the new one would be
local function last_after(key)
    local last = set.direction > 0 and "-1" or "0"
    local leaving = redis.call("ZRANGE", order, last, last)[1]
    return precedes(key, leaving) == (set.direction > 0) and leaving:sub(set.head_size + 1) or nil
end

---@param request Request
---@param member string
---@param value string a score, or an increment as add_scores takes it
---@param payload string?
---@return integer|false|nil outcome nil if a flag or the cap stopped it, false if there is no sum
---@return string? score the new one, or else the old
function put.write(request, member, value, payload)
    local old = redis.call("HGET", hash, "m" .. member)
    local old_score, score = old and old:sub(1, set.score_size), value:sub(1, set.score_size)
    if (old and request.nx) or (not old and request.xx) then
        return nil, old_score
    end
    if old and request.increments then
        score = add_scores(old_score, value, set.integer_fields, set.inverted_fields)
        if not score then
            return false, old_score
        end
    end
    if old and request.gt and not precedes(old_score, score) then
        return nil, old_score
    elseif old and request.lt and not precedes(score, old_score) then
        return nil, old_score
    end

    local outcome = not old and ADDED or score ~= old_score and UPDATED or UNCHANGED
    local deadline = request.deadline
    if deadlines and not deadline and (set.ttl < math.huge or not old) then
        deadline = set.deadline_after(set.ttl)
    end
    remember(request, member)
    if deadline and deadline <= set.now then
        set.discard({ member })
        return outcome, score
    end

    local arrives = outcome ~= UNCHANGED and set.head_size > set.score_size
    local head = outcome == UNCHANGED and old or arrives and score .. set.sequence or score
    local is_full = not old and set.size >= set.max_size
    local evicted = is_full and last_after(head .. member)
    if is_full and not evicted then
        return nil
    end
    store(member, old, head, payload, deadline)
    if evicted then
        remember(request, evicted)
        set.discard({ evicted })
    end
    if arrives then
        advance_sequence()
    end
    return outcome, score
end

-- Puts back every member that a request has changed. Those that were there come first, so that the
-- order is never empty.
---@param request Request
function put.undo(request)
    local added = {}
    for member, was in pairs(request.before) do
        if was.head then
            store(member, set.heads({ member })[1], was.head, was.payload, was.deadline)
        else
            added[#added + 1] = member
        end
    end
    set.discard(added)
end

return put
