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
    -- Redis 7.0 deletes a key at once if the time has come, as it may during this loop. The hash
    -- goes last, since a set without it is empty, and one without another key is damaged.
    for i = #keys, 1, -1 do
        if milliseconds then
            redis.call("PEXPIREAT", keys[i], milliseconds)
        else
            redis.call("PERSIST", keys[i])
        end
    end
end
