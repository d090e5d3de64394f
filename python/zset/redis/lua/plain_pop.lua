-- Pops the lowest or the highest entry of an ordinary sorted set. ARGV is the kind of member, and
-- "0" or "-1". The caller will raise for a member that it cannot decode, so that one stays.

local foreign = require("foreign")

local key, index = KEYS[1], ARGV[2]
local members = redis.call("ZRANGE", key, index, index)
if foreign.is_among(members) then
    return { members[1], "0" }
end
return redis.call(index == "0" and "ZPOPMIN" or "ZPOPMAX", key)
