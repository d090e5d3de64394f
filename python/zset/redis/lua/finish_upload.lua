-- Puts drafts in place of a set of either layout, and keeps its expiry. KEYS are the three keys
-- that a set may have, and then the drafts. ARGV is the size that each draft should have.

local apply_expiry = require("expiry")

local key = KEYS[1]
local expires
local options = redis.call("TYPE", key).ok == "hash" and redis.call("HGET", key, "options")
if options and options:find("^format=%d+ members=") then
    expires = redis.call("HGET", key, "expires")
else
    redis.call("ZCARD", key) -- fails for any other type, and for a hash that is no set
    local at = redis.call("PEXPIRETIME", key)
    expires = at >= 0 and string.format("%.0f", at)
end

local is_encoded = #ARGV > 1
for i, size in ipairs(ARGV) do
    if redis.call(is_encoded and i == 1 and "HLEN" or "ZCARD", KEYS[3 + i]) ~= tonumber(size) then
        return redis.error_reply("ERR the upload expired or was evicted before it was complete")
    end
end

redis.call("UNLINK", KEYS[1], KEYS[2], KEYS[3])
for i = 1, #ARGV do
    redis.call("RENAME", KEYS[3 + i], KEYS[i])
    redis.call("PERSIST", KEYS[i])
end
if is_encoded then
    if expires then
        redis.call("HSET", key, "expires", expires)
    end
    apply_expiry({ unpack(KEYS, 1, #ARGV) })
elseif expires then
    redis.call("PEXPIREAT", key, expires)
end
