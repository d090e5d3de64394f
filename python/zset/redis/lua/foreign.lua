-- Members of an ordinary sorted set that another client wrote, and that the caller cannot decode.
-- KEYS[1] is the set, and ARGV[1] the kind of member: "str", "bytes" or "int".

local foreign = {}

---@param text string
---@return boolean
local function is_ascii(text)
    return select(2, text:find("^[^\128-\255]*")) == #text
end

-- As strict as Python: no overlong form, no surrogate, nothing past U+10FFFF.
---@param text string
---@return boolean
local function is_utf8(text)
    local tail = "[\128-\191]"
    return is_ascii(text)
        or is_ascii((
            text:gsub("[\194-\223]" .. tail, ".")
                :gsub("\224[\160-\191]" .. tail, ".")
                :gsub("[\225-\236\238\239]" .. tail .. tail, ".")
                :gsub("\237[\128-\159]" .. tail, ".")
                :gsub("\240[\144-\191]" .. tail .. tail, ".")
                :gsub("[\241-\243]" .. tail .. tail .. tail, ".")
                :gsub("\244[\128-\143]" .. tail .. tail, ".")
        ))
end

-- An integer whose 8 bytes would spell a decimal number has a zero byte after them.
---@param member string
---@return boolean
local function is_integer(member)
    if #member == 8 then
        return not member:find("^%-?%d+$")
    end
    return #member == 9 and member:find("^%-?%d+%z$") ~= nil
end

---@param members string[]
---@return boolean
function foreign.is_among(members)
    if ARGV[1] == "str" then
        return not is_utf8(table.concat(members, " "))
    end
    for i = 1, ARGV[1] == "int" and #members or 0 do
        if not is_integer(members[i]) then
            return true
        end
    end
    return false
end

return foreign
