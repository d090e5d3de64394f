-- An encoded set's keys, as docs/redis-format.md has them, and its members by name.
--
-- KEYS are its hash, its order and, with a ttl, its deadlines. ARGV[1] is its options, packed.
-- A `head` is a sort key without its member: the score, and any sequence number.

local apply_expiry, lists = require("expiry"), require("lists")

-- More expired members than this make a script fail, and the caller removes them in steps first.
-- A read may not remove them, so each one pays for them again.
local MAX_EXPIRED_IN_READ, MAX_EXPIRED_IN_WRITE = 100, 2000

local hash, order, deadlines = KEYS[1], KEYS[2], KEYS[3]
local set = { size = 0, expired = 0 } -- the size leaves out those that have expired
local options, has_payloads, limits_expired
set.score_size, set.head_size, set.integer_fields, set.inverted_fields, set.direction, has_payloads,
    set.ttl, set.max_size, set.sequence, options, limits_expired =
    struct.unpack(">BBBBbBddc8sB", ARGV[1])

local is_stored, stored_sequence

---@param prefix string
---@param members string[]
---@return string[] fields of the hash
local function fields_of(prefix, members)
    local fields = {}
    for i = 1, #members do
        fields[i] = prefix .. members[i]
    end
    return fields
end

---@param members string[]
---@return (string|false)[]
function set.heads(members)
    return lists.call("HMGET", hash, fields_of("m", members))
end

---@param members string[]
---@return (string|false)[]
function set.payloads(members)
    return has_payloads == 1 and lists.call("HMGET", hash, fields_of("p", members)) or {}
end

---@param members string[]
---@return (number|false)[]
function set.deadlines(members)
    local times = deadlines and lists.call("ZMSCORE", deadlines, members) or {}
    for i = 1, #times do
        times[i] = times[i] and tonumber(times[i])
    end
    return times
end

-- The clock counts microseconds, so a shorter time above 0 still leaves a member alive.
---@param ttl number
---@return number
function set.deadline_after(ttl)
    return set.now + (ttl > 0 and math.max(ttl, 1e-6) or ttl)
end

---@param limit integer
---@return string[] members
function set.expired_members(limit)
    return redis.call("ZRANGE", deadlines, 0, limit - 1)
end

-- Removes all that members have but their place in the order.
---@param members string[]
function set.forget(members)
    lists.call("HDEL", hash, fields_of("m", members))
    if has_payloads == 1 then
        lists.call("HDEL", hash, fields_of("p", members))
    end
    if deadlines then
        lists.call("ZREM", deadlines, members)
    end
end

---@param members string[] which may be absent, or repeat
---@return integer count of those that were there
local function delete(members)
    local keys = {}
    for i, head in ipairs(set.heads(members)) do
        keys[#keys + 1] = head and head .. members[i] or nil
    end
    local before = redis.call("ZCARD", order)
    lists.call("ZREM", order, keys)
    set.forget(members)
    return before - redis.call("ZCARD", order)
end

---@param members string[]
---@return integer count
function set.discard(members)
    local count = delete(members)
    set.size = set.size - count
    return count
end

function set.clear()
    redis.call("UNLINK", unpack(KEYS))
    set.size, set.expired, is_stored = 0, 0, false
end

function set.check_options()
    local stored = redis.call("HMGET", hash, "options", "sequence")
    is_stored, stored_sequence = stored[1], stored[2]
    if is_stored ~= options and (is_stored or redis.call("EXISTS", hash) == 1) then
        error({ err = "ZSET_OPTIONS the key has other options" })
    end
end

-- Sets `size`, `expired` and `now`, and changes nothing.
function set.measure()
    set.check_options()
    if deadlines then
        local time = redis.call("TIME")
        set.now = time[1] + time[2] / 1e6
    end
    if not is_stored then
        return
    end
    local size = redis.call("ZCARD", order)
    if size == 0 or (deadlines and redis.call("ZCARD", deadlines) ~= size) then
        error({ err = "ZSET_INCOMPLETE one of the set's keys is missing" })
    end
    set.expired = deadlines and redis.call("ZCOUNT", deadlines, "-inf", set.now) or 0
    set.size = size - set.expired
    if set.size > set.max_size then
        error({ err = "ZSET_OVER_CAP the set is larger than max_size" })
    end
    set.sequence = set.size > 0 and stored_sequence or set.sequence
end

-- Removes some of the expired members. Without its hash, what is left of a set is removed too.
function set.purge()
    if set.size == 0 then
        set.clear()
    elseif set.expired > 0 then
        local members = set.expired_members(math.min(set.expired, MAX_EXPIRED_IN_WRITE))
        set.expired = set.expired - delete(members)
    end
end

---@param writes boolean whether the script will, and so finds no expired member
function set.open(writes)
    set.measure()
    local limit = writes and MAX_EXPIRED_IN_WRITE or MAX_EXPIRED_IN_READ
    if set.expired > limit and set.size > 0 and limits_expired == 1 then
        error({ err = "ZSET_BACKLOG many members have expired" })
    end
    for _ = 0, writes and set.expired / MAX_EXPIRED_IN_WRITE or -1 do
        set.purge()
    end
end

function set.close()
    if set.size == 0 then
        return set.clear()
    end
    if not is_stored then
        redis.call("HSET", hash, "options", options)
    end
    if set.head_size > set.score_size and not (is_stored and set.sequence == stored_sequence) then
        redis.call("HSET", hash, "sequence", set.sequence)
    end
    if deadlines then
        apply_expiry(KEYS)
    end
end

return set
