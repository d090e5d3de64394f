-- RedisZSet's lex ranges, called as ranges.lua's are. Over unequal scores Redis's answer
-- would depend on the encoding, so there is none.

-- luacheck: read globals ARGV KEYS cjson redis

local key, call, min, max = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

local score = redis.call("ZRANGE", key, "0", "0", "WITHSCORES")[2] or "0"
local highest = redis.call("ZRANGE", key, "-1", "-1", "WITHSCORES")[2] or "0"
if tonumber(score) ~= tonumber(highest) then
    return nil
elseif call ~= "read" then
    return redis.call(call, key, min, max) -- ZLEXCOUNT or ZREMRANGEBYLEX
end

local down, offset, limit = ARGV[4] == "1", ARGV[5], ARGV[6]
local from, to = down and max or min, down and min or max
if offset ~= "0" then -- jump by rank, where Redis 7.0 would walk
    local onward = redis.call("ZLEXCOUNT", key, down and "-" or min, down and max or "+")
    local rank = redis.call("ZCARD", key) - onward + offset
    local first = redis.call(down and "ZREVRANGE" or "ZRANGE", key, rank, rank)[1]
    from, limit = "[" .. (first or ""), first and limit or "0"
end
local command = down and "ZREVRANGEBYLEX" or "ZRANGEBYLEX"
return cjson.encode({ score, redis.call(command, key, from, to, "LIMIT", "0", limit) })
