-- An increment of a score that is the start of a sort key. Lua's numbers are doubles, so a field is
-- two of them: `high`, which is signed, times 2^32, plus `low`. For an integer that is its value.
-- For a float it is the bits of its magnitude, with its sign.

local add_floats = require("add_floats")

local WORD, SIGN = 2 ^ 32, 2 ^ 31

---@param high integer
---@param low integer
---@return integer high, integer low
local function negate(high, low)
    return -high - (low > 0 and 1 or 0), -low % WORD
end

---@param high integer
---@param low integer
---@return number
local function to_float(high, low)
    if high < 0 then
        return -to_float(negate(high, low))
    end
    return (struct.unpack(">d", struct.pack(">I4I4", high, low)))
end

---@param value number
---@return integer high, integer low
local function from_float(value)
    local high, low = struct.unpack(">I4I4", struct.pack(">d", math.abs(value)))
    if value < 0 then
        return negate(high, low)
    end
    return high, low
end

---@param key string
---@param field integer from 0
---@param is_inverted boolean
---@return integer high, integer low
local function read_field(key, field, is_inverted)
    local high, low = struct.unpack(">I4I4", key, 8 * field + 1)
    if is_inverted then
        high, low = WORD - 1 - high, WORD - 1 - low
    end
    return high - SIGN, low
end

---@param mask integer
---@param field integer
---@return boolean
local function has(mask, field)
    return math.floor(mask / 2 ^ field) % 2 == 1
end

---@param score string
---@param by string another, and then a mask of the fields that were given as integers
---@param integer_fields integer a mask
---@param inverted_fields integer a mask
---@return string? sum nothing if libzset would return an error
return function(score, by, integer_fields, inverted_fields)
    local sum = ""
    for field = 0, #score / 8 - 1 do
        local is_inverted = has(inverted_fields, field)
        local high, low = read_field(score, field, is_inverted)
        local by_high, by_low = read_field(by, field, is_inverted)
        if has(integer_fields, field) then
            high, low = high + by_high + math.floor((low + by_low) / WORD), (low + by_low) % WORD
            if high < -SIGN or high >= SIGN then
                return nil
            end
        else
            local is_integer = has(by:byte(#score + 1), field)
            local value = add_floats(to_float(high, low), to_float(by_high, by_low), is_integer)
            if not value then
                return nil
            end
            high, low = from_float(value)
        end
        high = high + SIGN
        if is_inverted then
            high, low = WORD - 1 - high, WORD - 1 - low
        end
        sum = sum .. struct.pack(">I4I4", high, low)
    end
    return sum
end
