-- The other writes to an encoded set. ARGV is the options, a call and its arguments.

local apply_expiry, set = require("expiry"), require("records")

local hash, call, member = KEYS[1], ARGV[2], ARGV[3]

if call == "clear" then -- which also mends a set that is incomplete, or over its cap
    set.check_options()
    return set.clear()
elseif call == "purge" then
    set.measure()
    set.purge()
    return set.expired
end

---@type table<string, fun(head: string|false): any>
local calls = {}

function calls.discard()
    local members = {}
    for i = 3, #ARGV do
        members[i - 2] = ARGV[i]
    end
    return set.discard(members)
end

function calls.pop(head)
    set.discard({ member })
    return head
end

function calls.set_payload(head)
    if head and ARGV[4] then
        redis.call("HSET", hash, "p" .. member, ARGV[4])
    else
        redis.call("HDEL", hash, "p" .. member)
    end
    return head
end

function calls.set_ttl(head)
    local ttl = tonumber(ARGV[4])
    if head and ttl > 0 then
        redis.call("ZADD", KEYS[3], set.deadline_after(ttl), member)
    else
        set.discard({ member })
    end
    return head
end

-- The server adds the milliseconds to its clock, which Lua could not do exactly.
function calls.expire()
    if set.size == 0 then
        return 0
    end
    redis.call("PEXPIRE", hash, ARGV[3])
    local at = redis.call("PEXPIRETIME", hash)
    if at < 0 then
        set.clear()
        return 1
    end
    redis.call("HSET", hash, "expires", string.format("%.0f", at))
    redis.call("PERSIST", KEYS[2]) -- so that the next call sets them all
    apply_expiry(KEYS)
    return 1
end

set.open(true)
local reply = calls[call](member and redis.call("HGET", hash, "m" .. member))
set.close()
return reply
