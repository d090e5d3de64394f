-- RedisZSet's pops. ARGV is the kind of member, then a command that reads entries of KEYS[1].
-- The entries go back as JSON. They are removed only if the caller can decode every member: one
-- that another client wrote may make it raise, and then nothing must be lost.

-- luacheck: read globals ARGV KEYS cjson redis unpack

local BATCH = 2000 -- arguments a command: unpack() fails near 8,000
local NOT_ASCII = "[\128-\255]"

-- As strict as Python: no overlong form, no surrogate, nothing past U+10FFFF.
---@param text string
---@return boolean
local function is_utf8(text)
    if not text:find(NOT_ASCII) then
        return true
    end
    local tail = "[\128-\191]"
    return not text:gsub("[\194-\223]" .. tail, ".")
        :gsub("\224[\160-\191]" .. tail, ".")
        :gsub("[\225-\236\238\239]" .. tail .. tail, ".")
        :gsub("\237[\128-\159]" .. tail, ".")
        :gsub("\240[\144-\191]" .. tail .. tail, ".")
        :gsub("[\241-\243]" .. tail .. tail .. tail, ".")
        :gsub("\244[\128-\143]" .. tail .. tail, ".")
        :find(NOT_ASCII)
end

local kind, command = ARGV[1], { ARGV[2], KEYS[1], unpack(ARGV, 3) }
command[#command + 1] = "WITHSCORES"
local entries, members = redis.call(unpack(command)), {}
local reply = cjson.encode(entries)
for i = 1, #entries / 2 do
    local member = entries[2 * i - 1]
    if (kind == "str" and not is_utf8(member)) or (kind == "int" and #member ~= 8) then
        return reply
    end
    members[i] = member
end
for first = 1, #members, BATCH do
    redis.call("ZREM", KEYS[1], unpack(members, first, math.min(first + BATCH - 1, #members)))
end
return reply
