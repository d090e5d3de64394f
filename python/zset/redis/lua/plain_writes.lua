-- Writes by member to an ordinary sorted set. ARGV is the kind of member, a call and its arguments.
-- Scores stay the strings that Python wrote.

local add_floats, check_integers = require("add_floats"), require("check_integers")
local lists = require("lists")

local key, call = KEYS[1], ARGV[2]
if ARGV[1] == "int" and call ~= "any_set" then
    check_integers()
end

-- A command, after that check or only that of the key's type.
if call == "command" or call == "any_set" then
    redis.call("ZCARD", key)
    return redis.call(ARGV[3], key, unpack(ARGV, 4))
end

-- ZADD's arguments. It counts what it added or what it changed, never both.
if call == "add" then
    local size = redis.call("ZCARD", key)
    if redis.call("ZADD", key, "CH", unpack(ARGV, 3)) == 0 then
        return 0
    end
    return redis.call("ZCARD", key) > size and 1 or 2
end

-- The same, with exactly two flags.
if call == "add_many" then
    local size, changed = redis.call("ZCARD", key), 0
    for first = 5, #ARGV, 2 * lists.CHUNK do
        local last = math.min(first + 2 * lists.CHUNK - 1, #ARGV)
        changed = changed
            + redis.call("ZADD", key, "CH", ARGV[3], ARGV[4], unpack(ARGV, first, last))
    end
    local added = redis.call("ZCARD", key) - size
    return { added, changed - added }
end

-- "1" if the increment is an integer, then ZADD's arguments. If there is no sum, the reply is the
-- write's index and the old score.
if call == "incr" then
    local score = ARGV[4] ~= "NX" and redis.call("ZSCORE", key, ARGV[#ARGV])
    if score and not add_floats(tonumber(score), tonumber(ARGV[#ARGV - 1]), ARGV[3] == "1") then
        return { 0, score }
    end
    return redis.call("ZADD", key, "INCR", unpack(ARGV, 4))
end

-- Three such arguments for each write. All the sums are made before any is stored.
if call == "incr_many" then
    local words, slots = {}, {}
    for i = 3, #ARGV, 3 do
        local by, member = tonumber(ARGV[i + 1]), ARGV[i + 2]
        local slot = slots[member] or #words + 1
        local score = words[slot] or tonumber(redis.call("ZSCORE", key, member))
        local sum = add_floats(score or 0, by, ARGV[i] == "1")
        if not sum then
            return { i / 3 - 1, string.format("%.17g", score) }
        end
        slots[member], words[slot], words[slot + 1] = slot, sum, member
    end
    lists.call("ZADD", key, words)
    return nil
end

if call == "setdefault" then
    redis.call("ZADD", key, "NX", ARGV[3], ARGV[4])
    return redis.call("ZSCORE", key, ARGV[4])
end

assert(call == "pop")
local score = redis.call("ZSCORE", key, ARGV[3])
redis.call("ZREM", key, ARGV[3])
return score
