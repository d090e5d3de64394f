-- Runs a lex command on an ordinary sorted set, or returns nothing if its scores are unequal. ARGV
-- is the kind of member, the command and its arguments. Members come back as two arrays of
-- MessagePack: their score, and themselves.

local check_integers = require("check_integers")

local key = KEYS[1]
if ARGV[1] == "int" then
    check_integers()
end
local score = redis.call("ZRANGE", key, "0", "0", "WITHSCORES")[2] or "0"
if redis.call("ZRANGEBYSCORE", key, "(" .. score, "inf", "LIMIT", "0", "1")[1] then
    return nil
end
local reply = redis.call(ARGV[2], key, unpack(ARGV, 3))
return type(reply) == "table" and cmsgpack.pack({ score }, reply) or reply
