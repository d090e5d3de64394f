-- Queries. Each returns the indexes from `low` up to but not including `high`, or nothing if the
-- query does not suit the set.

local store = require("store")

---@type table<string, fun(down: boolean, ...: string): integer?, integer?>
local find = {}

function find.all()
    return 0, store.size
end

-- As a slice in Python.
function find.ranks(down, start, stop)
    local size = store.size
    start, stop = tonumber(start), tonumber(stop)
    start = start < 0 and math.max(0, size + start) or math.min(start, size)
    stop = stop < 0 and math.max(0, size + stop) or math.min(stop, size)
    return down and size - stop or start, down and size - start or stop
end

function find.scores(_, low, high)
    return store.index_of_cut(low), store.index_of_cut(high)
end

-- The entry on each side of a cut.
function find.beside(_, cut)
    local index = store.index_of_cut(cut)
    return math.max(0, index - 1), math.min(index + 1, store.size)
end

function find.members(_, low, high)
    if store.size == 0 then
        return 0, 0
    end
    local score = store.scores(0, 1)[1]
    if score == store.scores(store.size - 1, 1)[1] then
        return store.index_of_lex_cut(score, low), store.index_of_lex_cut(score, high)
    end
end

function find.around(_, member, each_side)
    local index, width = store.index_of_member(member), math.min(2 * each_side + 1, store.size)
    local low = index and math.max(0, math.min(index - each_side, store.size - width)) or 0
    return low, index and low + width or 0
end

function find.after(down, ...)
    local gap = store.index_of_cursor(down, ...)
    return down and 0 or gap, down and gap or store.size
end

function find.before(down, count, ...)
    local gap = store.index_of_cursor(down, ...)
    if down then
        return gap, math.min(gap + count, store.size)
    end
    return math.max(0, gap - count), gap
end

-- The last of the entries that tie with the first.
function find.last_tie(down)
    if store.size == 0 then
        return 0, 0
    end
    local score = store.scores(down and store.size - 1 or 0, 1)[1]
    local index = store.index_of_score(score, not down) - (down and 0 or 1)
    return index, index + 1
end

return find
