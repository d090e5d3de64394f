-- RedisZSet's calls that take several commands, which Redis runs here as one atomic step.
-- KEYS[1] is the set. ARGV[1] names the call, and the rest are its arguments, already validated.
--
-- Scores stay the strings that Redis and Python wrote, since Lua would round them as it printed.
-- `down` says that ranks count from the highest score. A flag is "1" or "0".

-- luacheck: read globals ARGV KEYS cjson redis unpack

local BATCH = 2000 -- arguments a command: unpack() fails near 8,000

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
---@param first integer
---@param count integer
---@return integer removed
local function remove(down, first, count)
    if count <= 0 then
        return 0
    end
    local lowest = down and call("ZCARD") - first - count or first
    return call("ZREMRANGEBYRANK", lowest, lowest + count - 1)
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

-- Each query becomes its first rank and a count, or nothing if the set cannot answer it.
---@type table<string, fun(down: boolean, size: integer, ...: string): integer?, integer?>
local find = {}

function find.all(_, size)
    return 0, size
end

function find.scores(down, size, min, max)
    local onward = call("ZCOUNT", down and "-inf" or min, down and max or "+inf")
    return size - onward, call("ZCOUNT", min, max)
end

function find.lex(down, size, min, max)
    if read(false, 0, 1)[2] ~= read(true, 0, 1)[2] then
        return nil
    end
    local onward = call("ZLEXCOUNT", down and "-" or min, down and max or "+")
    return size - onward, call("ZLEXCOUNT", min, max)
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
local act = { remove = remove }

function act.count(_, _, count)
    return count
end

function act.read(down, first, count)
    return cjson.encode(read(down, first, count))
end

function act.pop(down, first, count)
    local entries = act.read(down, first, count)
    remove(down, first, count)
    return entries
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
    return first and act[action](down, first + offset, math.max(0, math.min(count - offset, limit)))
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

-- ZADD counts what it added or what it changed, never both. This gives the value of an Outcome.
function calls.add(...)
    local size = call("ZCARD")
    return call("ZADD", "CH", ...) == 0 and 0 or call("ZCARD") > size and 1 or 2
end

-- Reads its arguments from ARGV, as they may be too many to unpack: a flag count, flags, pairs.
local function add_many()
    local size, changed, flags_end = call("ZCARD"), 0, 2 + ARGV[2]
    for first = flags_end + 1, #ARGV, BATCH do
        local command = { "ZADD", "CH", unpack(ARGV, 3, flags_end) }
        for i = first, math.min(first + BATCH - 1, #ARGV) do
            command[#command + 1] = ARGV[i]
        end
        changed = changed + call(unpack(command))
    end
    local added = call("ZCARD") - size
    return { added, changed - added }
end

-- A sum that ZSet might refuse is not made. The old score goes back instead, in an array, and the
-- increment is made when it comes again with that score `approved`.
function calls.incr(approved, by, member, ...)
    local score = call("ZSCORE", member)
    local is_safe = not score or score == approved or math.abs(score + by) < 2 ^ 53
    if not is_safe then
        return { score }
    end
    local command = { "ZADD", "INCR", ... }
    command[#command + 1], command[#command + 2] = by, member
    return call(unpack(command))
end

function calls.setdefault(score, member)
    call("ZADD", "NX", score, member)
    return call("ZSCORE", member)
end

function calls.pop(member)
    local score = call("ZSCORE", member)
    call("ZREM", member)
    return score
end

-- ZRANDMEMBER is only roughly uniform, so this draws ranks from a hash of `nonce`, and shuffles
-- them with a sparse Fisher-Yates. It gives nothing if reading the whole set is cheaper.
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

-- The entries in some score ranges, or only their count if that is above `most`.
function calls.gather(most, ...)
    local bounds, count, entries = { ... }, 0, {}
    for i = 1, #bounds, 2 do
        count = count + call("ZCOUNT", bounds[i], bounds[i + 1])
    end
    if count > tonumber(most) then
        return count
    end
    for i = 1, #bounds, 2 do
        for _, value in ipairs(call("ZRANGEBYSCORE", bounds[i], bounds[i + 1], "WITHSCORES")) do
            entries[#entries + 1] = value
        end
    end
    return cjson.encode(entries)
end

-- An upload is built at KEYS[2], which never exists without an expiry.
function calls.begin_upload(seconds, score, member)
    redis.call("ZADD", KEYS[2], score, member)
    redis.call("EXPIRE", KEYS[2], seconds)
end

function calls.finish_upload(size)
    if redis.call("ZCARD", KEYS[2]) ~= tonumber(size) then
        return redis.error_reply("ERR the upload expired or was evicted before it was complete")
    end
    local deadline = call("PEXPIRETIME")
    redis.call("RENAME", KEYS[2], KEYS[1])
    return deadline >= 0 and call("PEXPIREAT", deadline) or call("PERSIST")
end

if ARGV[1] == "add_many" then
    return add_many()
end
return calls[ARGV[1]](unpack(ARGV, 2))
