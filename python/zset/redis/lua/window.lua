-- Opens the set, and finds the entries that a call acts on. After the store's own argument come
-- the action, the request, a query of find.lua and its arguments. All are valid.

local find, store = require("find"), require("store")

---@class Window
---@field down boolean
---@field detail Detail
---@field index integer of its lowest entry
---@field rank integer of its first
---@field count integer
---@field is_large boolean the caller is to ask again, and wait longer for the reply

---@param writes boolean
---@return Window?
return function(writes)
    local down, payloads, deadlines, offset, limit, max_count = struct.unpack(">BBBddd", ARGV[3])
    down = down == 1
    store.open(writes)
    local low, high = find[ARGV[4]](down, unpack(ARGV, 5))
    if not low then
        return nil
    end
    local count = math.max(0, math.min(high - low - offset, limit))
    return {
        down = down,
        detail = { payloads = payloads == 1, deadlines = deadlines == 1 },
        index = down and high - offset - count or low + offset,
        rank = (down and store.size - high or low) + offset,
        count = count,
        is_large = count > max_count,
    }
end
