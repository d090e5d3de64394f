-- The store of an encoded set. plain.lua describes its functions.
--
-- A read may not remove expired members, so it passes over them. A `position` in the order counts
-- them, and an index does not.

local lists, set = require("lists"), require("records")

local order = KEYS[2]
local store = set

local expired_positions, is_expired

---@return integer[] positions in ascending order
local function find_expired()
    if not expired_positions then
        expired_positions, is_expired = {}, {}
        local members = set.expired_members(set.expired)
        for i, head in ipairs(set.heads(members)) do
            expired_positions[i] = redis.call("ZRANK", order, head .. members[i])
            is_expired[members[i]] = true
        end
        table.sort(expired_positions)
    end
    return expired_positions
end

-- How many expired entries have a position below `limit`; with a `weight` of 1, an index below it.
---@param limit integer
---@param weight 0|1
---@return integer
local function expired_below(limit, weight)
    local low, high = 0, set.expired
    while low < high do
        local middle = math.floor((low + high) / 2)
        if find_expired()[middle + 1] - weight * middle < limit then
            low = middle + 1
        else
            high = middle
        end
    end
    return low
end

---@param index integer
---@param count integer
---@return string[] keys in ascending order
local function sort_keys(index, count)
    local first, last = index + expired_below(index + 1, 1), index + count - 1
    local keys = redis.call("ZRANGE", order, first, last + expired_below(last + 1, 1))
    if #keys == count then
        return keys
    end
    local live = {}
    for _, key in ipairs(keys) do
        live[#live + 1] = not is_expired[key:sub(set.head_size + 1)] and key or nil
    end
    return live
end

---@param keys string[]
---@return string[] members
local function members_of(keys)
    local members = {}
    for i = 1, #keys do
        members[i] = keys[i]:sub(set.head_size + 1)
    end
    return members
end

-- The least string above all that start with `prefix`, as a cut.
---@param prefix string
---@return string
local function cut_past(prefix)
    local size = #prefix
    while prefix:byte(size) == 255 do
        size = size - 1
    end
    return size > 0 and "(" .. prefix:sub(1, size - 1) .. string.char(prefix:byte(size) + 1) or "+"
end

function store.index_of_cut(cut)
    if set.size == 0 then
        return 0
    end
    local position = redis.call("ZLEXCOUNT", order, "-", cut)
    return position - expired_below(position, 0)
end

function store.index_of_lex_cut(score, cut)
    return store.index_of_cut(cut:find("^[+-]") and cut or cut:sub(1, 1) .. score .. cut:sub(2))
end

function store.index_of_score(score, past)
    return store.index_of_cut(past and cut_past(score) or "(" .. score)
end

function store.index_of_member(member)
    local head = set.size > 0 and redis.call("HGET", KEYS[1], "m" .. member)
    if not head then
        return false
    end
    local position = redis.call("ZRANK", order, head .. member)
    local ahead = expired_below(position, 0)
    return not (is_expired and is_expired[member]) and position - ahead
end

-- With arrival ties the key is only a head, which stands for its entry.
function store.index_of_cursor(down, key)
    local is_head = set.head_size > set.score_size
    return store.index_of_cut(down and "(" .. key or is_head and cut_past(key) or "[" .. key)
end

-- An entry is its sort key.
function store.read(rank, count, down, detail)
    local keys = sort_keys(down and set.size - rank - count or rank, count)
    for i = 1, down and count / 2 or 0 do
        keys[i], keys[count + 1 - i] = keys[count + 1 - i], keys[i]
    end
    local members = (detail.payloads or detail.deadlines) and members_of(keys)
    return keys,
        detail.payloads and set.payloads(members) or {},
        detail.deadlines and set.deadlines(members) or {}
end

function store.scores(index, count)
    local scores = sort_keys(index, count)
    for i = 1, count do
        scores[i] = scores[i]:sub(1, set.score_size)
    end
    return scores
end

function store.remove(index, count)
    if count == set.size then
        return set.clear()
    end
    for done = 0, count - 1, lists.CHUNK do
        set.forget(members_of(sort_keys(index + done, math.min(lists.CHUNK, count - done))))
    end
    redis.call("ZREMRANGEBYRANK", order, index, index + count - 1)
    set.size = set.size - count
end

return store
