-- Fails if an ordinary sorted set is taken for one of integers, but has other members, such as
-- decimal ids. A write would add a binary twin to those. Its two ends stand for the whole set.

local foreign = require("foreign")

return function()
    local lowest = redis.call("ZRANGE", KEYS[1], "0", "0")[1]
    if lowest and foreign.is_among({ lowest, redis.call("ZRANGE", KEYS[1], "-1", "-1")[1] }) then
        error({ err = "ZSET_FOREIGN its members are not packed integers" })
    end
end
