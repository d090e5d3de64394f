-- Has an encoded set's keys deleted together: when `expire` said, or else with its last member.

---@param keys string[] its hash, its order and, if it has them, its deadlines
return function(keys)
    local at = tonumber(redis.call("HGET", keys[1], "expires")) or math.huge
    if keys[3] then
        local latest = redis.call("ZRANGE", keys[3], "-1", "-1", "WITHSCORES")[2] * 1000
        at = latest < 2 ^ 53 and math.min(at, math.ceil(latest)) or at
    end
    if redis.call("PEXPIRETIME", keys[2]) == (at < math.huge and at or -1) then
        return
    end
    local milliseconds = at < math.huge and string.format("%.0f", at)
    for _, key in ipairs(keys) do
        if milliseconds then
            redis.call("PEXPIREAT", key, milliseconds)
        else
            redis.call("PERSIST", key)
        end
    end
end
