-- RedisZSet's calls on ranks and ranges, each of which Redis runs as one atomic step.
-- KEYS[1] is the set. ARGV[1] names the call, and the rest are its arguments, already validated.
--
-- Scores stay the strings that Redis and Python wrote, since Lua would round them as it printed.
-- `down` says that ranks count from the highest score. A flag is "1" or "0".

-- luacheck: read globals ARGV KEYS cjson redis unpack

---@param command string
---@param ... string|number
---@return any
local function call(command, ...)
    return redis.call(command, KEYS[1], ...)
end

---@param down boolean
---@param first integer
---@param count integer
---@return string[] entries a member, its score, the next member...
local function read(down, first, count)
    local command = down and "ZREVRANGE" or "ZRANGE"
    return count > 0 and call(command, first, first + count - 1, "WITHSCORES") or {}
end

---@param down boolean
---@param score string
---@return integer count of the members whose score comes strictly earlier
local function ahead_of(down, score)
    return call("ZCOUNT", down and "(" .. score or "-inf", down and "+inf" or "(" .. score)
end

-- Lua's own < follows the server's locale.
---@param a string
---@param b string
---@return boolean
local function bytes_precede(a, b)
    for i = 1, math.min(#a, #b) do
        if a:byte(i) ~= b:byte(i) then
            return a:byte(i) < b:byte(i)
        end
    end
    return #a < #b
end

-- Each query becomes its first rank and a count.
---@type table<string, fun(down: boolean, size: integer, ...: string): integer, integer>
local find = {}

function find.all(_, size)
    return 0, size
end

function find.scores(down, size, min, max)
    local onward = call("ZCOUNT", down and "-inf" or min, down and max or "+inf")
    return size - onward, call("ZCOUNT", min, max)
end

function find.around(down, size, member, each_side)
    local rank, width = call(down and "ZREVRANK" or "ZRANK", member), 2 * each_side + 1
    if not rank then
        return 0, 0
    end
    return math.max(0, math.min(rank - each_side, size - width)), math.min(width, size)
end

-- The member may have gone, and Redis cannot rank an absent one, so this bisects its score's ties.
function find.after(down, size, score, member)
    if tonumber(call("ZSCORE", member)) == tonumber(score) then
        local first = call(down and "ZREVRANK" or "ZRANK", member) + 1
        return first, size - first
    end
    local low = ahead_of(down, score)
    local high = low + call("ZCOUNT", score, score)
    while low < high do
        local middle = math.floor((low + high) / 2)
        if bytes_precede(member, read(down, middle, 1)[1]) ~= down then
            high = middle
        else
            low = middle + 1
        end
    end
    return low, size - low
end

-- What to do with the ranks found. Entries go back as one JSON string, which redis-py reads many
-- times faster than an array.
---@type table<string, fun(down: boolean, first: integer, count: integer): any>
local act = {}

function act.read(down, first, count)
    return cjson.encode(read(down, first, count))
end

function act.standings(down, first, count)
    local entries = read(down, first, count)
    return { first, count > 0 and ahead_of(down, entries[2]) or 0, cjson.encode(entries) }
end

---@type table<string, fun(...: string): any>
local calls = {}

function calls.range(action, direction, offset, limit, query, ...)
    local down = direction == "1"
    local first, count = find[query](down, call("ZCARD"), ...)
    return act[action](down, first + offset, math.max(0, math.min(count - offset, limit)))
end

function calls.remove_every(direction, first, last, step)
    local members = call(direction == "1" and "ZREVRANGE" or "ZRANGE", first, last)
    for i = 1, #members, step do
        call("ZREM", members[i])
    end
end

function calls.shared_rank(direction, member)
    local score = call("ZSCORE", member)
    return score and ahead_of(direction == "1", score)
end

-- The lowest score from `min` up, and the highest from `max` down, where there are any.
function calls.scores_beside(min, max)
    local above = call("ZRANGEBYSCORE", min, "+inf", "WITHSCORES", "LIMIT", 0, 1)[2]
    local below = call("ZREVRANGEBYSCORE", max, "-inf", "WITHSCORES", "LIMIT", 0, 1)[2]
    return above and { above, below } or { below }
end

-- ZRANDMEMBER is only roughly uniform, so this draws ranks from a hash of `nonce`, and shuffles
-- them with a sparse Fisher-Yates. It returns nothing if reading the whole set is cheaper.
function calls.sample(nonce, count, replace)
    local size, entries, moved = call("ZCARD"), {}, {}
    if tonumber(count) >= size then
        return nil
    end
    for i = 1, count do
        local left = replace == "1" and size or size - i + 1
        local slot = tonumber(redis.sha1hex(nonce .. i):sub(1, 13), 16) % left
        entries[2 * i - 1], entries[2 * i] = unpack(read(false, moved[slot] or slot, 1))
        if replace ~= "1" then
            moved[slot] = moved[left - 1] or left - 1
        end
    end
    return cjson.encode(entries)
end

-- The entries in some score ranges, or only their count if that is above `max_count`.
function calls.gather(max_count, ...)
    local bounds, count, entries = { ... }, 0, {}
    for i = 1, #bounds, 2 do
        count = count + call("ZCOUNT", bounds[i], bounds[i + 1])
    end
    if count > tonumber(max_count) then
        return count
    end
    for i = 1, #bounds, 2 do
        for _, value in ipairs(call("ZRANGEBYSCORE", bounds[i], bounds[i + 1], "WITHSCORES")) do
            entries[#entries + 1] = value
        end
    end
    return cjson.encode(entries)
end

return calls[ARGV[1]](unpack(ARGV, 2))
