-- The store of a set that is an ordinary sorted set, for the scripts that suit either layout.
-- encoded.lua has the same functions.
--
-- An `index` counts from the lowest entry. A `rank` counts from the highest if `down`. A `cut` is
-- the upper bound of a ZCOUNT or a ZLEXCOUNT, and so names a gap between entries.

local check_integers, foreign = require("check_integers"), require("foreign")
local precedes = require("precedes")

local key = KEYS[1]
local store = {}

-- Sets `store.size`. The argument says whether the script will write.
---@param _ boolean
function store.open(_)
    if ARGV[1] == "int" then
        check_integers()
    end
    store.size = redis.call("ZCARD", key)
end

-- Ends a script that has written.
function store.close() end

---@param cut string
---@return integer index
function store.index_of_cut(cut)
    return redis.call("ZCOUNT", key, "-inf", cut)
end

-- In a set whose members all have one score.
---@param _ number that score
---@param cut string
---@return integer index
function store.index_of_lex_cut(_, cut)
    return redis.call("ZLEXCOUNT", key, "-", cut)
end

-- Of the first entry with a score, or of the first one past those.
---@param score number
---@param past boolean
---@return integer index
function store.index_of_score(score, past)
    return store.index_of_cut(string.format(past and "%.17g" or "(%.17g", score))
end

---@param member string
---@return integer|false index
function store.index_of_member(member)
    return redis.call("ZRANK", key, member)
end

-- Of the gap that follows an entry in that direction. The member may have gone, and Redis cannot
-- rank an absent one, so this bisects its score's ties.
---@param down boolean
---@param score string
---@param member string
---@return integer index
function store.index_of_cursor(down, score, member)
    if tonumber(redis.call("ZSCORE", key, member)) == tonumber(score) then
        return store.index_of_member(member) + (down and 0 or 1)
    end
    local low, high = store.index_of_cut("(" .. score), store.index_of_cut(score)
    while low < high do
        local middle = math.floor((low + high) / 2)
        if precedes(member, redis.call("ZRANGE", key, middle, middle)[1]) then
            high = middle
        else
            low = middle + 1
        end
    end
    return low
end

-- Reads up to a chunk of entries that exist. With `detail.verify`, it notes in `store.has_foreign`
-- whether the caller will fail to decode one.
---@param rank integer
---@param count integer
---@param down boolean
---@param detail Detail
---@return (string|number)[] entries a member, its score, the next member...
---@return string[] payloads, number[] deadlines
function store.read(rank, count, down, detail)
    local command = down and "ZREVRANGE" or "ZRANGE"
    local entries, members = redis.call(command, key, rank, rank + count - 1, "WITHSCORES"), {}
    for i = 2, #entries, 2 do
        entries[i] = tonumber(entries[i])
    end
    for i = 1, detail.verify and count or 0 do
        members[i] = entries[2 * i - 1]
    end
    store.has_foreign = store.has_foreign or (detail.verify and foreign.is_among(members))
    return entries, {}, {}
end

-- Scores that compare by ==, and suit index_of_score.
---@param index integer
---@param count integer
---@return number[]
function store.scores(index, count)
    local entries, scores = redis.call("ZRANGE", key, index, index + count - 1, "WITHSCORES"), {}
    for i = 1, count do
        scores[i] = tonumber(entries[2 * i])
    end
    return scores
end

---@param index integer
---@param count integer
function store.remove(index, count)
    if count == store.size then
        redis.call("UNLINK", key) -- which frees it in another thread
    else
        redis.call("ZREMRANGEBYRANK", key, index, index + count - 1)
    end
    store.size = store.size - count
end

return store
