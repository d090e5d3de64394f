-- RedisZSet's writes by member, and its uploads. They are called as ranges.lua's are, and
-- are separate because Redis builds every function of a script each time it runs one.

-- luacheck: read globals ARGV KEYS cjson redis unpack

local BATCH = 2000 -- arguments a command: unpack() fails near 8,000
local key, temporary = KEYS[1], KEYS[2]

---@type table<string, fun(...: string): any>
local calls = {}

-- ZADD counts what it added or what it changed, never both. This returns the value of an Outcome.
function calls.add(...)
    local size = redis.call("ZCARD", key)
    if redis.call("ZADD", key, "CH", ...) == 0 then
        return 0
    end
    return redis.call("ZCARD", key) > size and 1 or 2
end

function calls.add_many(json, ...)
    local words, size, changed = cjson.decode(json), redis.call("ZCARD", key), 0
    for first = 1, #words, BATCH do
        local command = { "ZADD", key, "CH", ... }
        for i = first, math.min(first + BATCH - 1, #words) do
            command[#command + 1] = words[i]
        end
        changed = changed + redis.call(unpack(command))
    end
    local added = redis.call("ZCARD", key) - size
    return { added, changed - added }
end

-- The arguments are flags, an increment and a member. A sum that ZSet might reject is not made:
-- the old score goes back instead, in an array.
function calls.incr(...)
    local score = redis.call("ZSCORE", key, ARGV[#ARGV])
    if not score or math.abs(score + ARGV[#ARGV - 1]) < 2 ^ 53 then
        return redis.call("ZADD", key, "INCR", ...)
    end
    return { score }
end

-- Once ZSet has approved the sum from that score.
function calls.incr_from(approved, ...)
    if redis.call("ZSCORE", key, ARGV[#ARGV]) ~= approved then
        return calls.incr(...)
    end
    return redis.call("ZADD", key, "INCR", ...)
end

function calls.setdefault(score, member)
    redis.call("ZADD", key, "NX", score, member)
    return redis.call("ZSCORE", key, member)
end

function calls.pop(member)
    local score = redis.call("ZSCORE", key, member)
    redis.call("ZREM", key, member)
    return score
end

-- The temporary key expires from its first moment, so an upload that dies leaves nothing for long.
function calls.begin_upload(seconds, score, member)
    redis.call("ZADD", temporary, score, member)
    redis.call("EXPIRE", temporary, seconds)
end

function calls.finish_upload(size)
    if redis.call("ZCARD", temporary) ~= tonumber(size) then
        return redis.error_reply("ERR the upload expired or was evicted before it was complete")
    end
    local deadline = redis.call("PEXPIRETIME", key)
    redis.call("RENAME", temporary, key)
    return deadline >= 0 and redis.call("PEXPIREAT", key, deadline) or redis.call("PERSIST", key)
end

return calls[ARGV[1]](unpack(ARGV, 2))
