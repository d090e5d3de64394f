-- Draws entries uniformly. ZRANDMEMBER is only roughly uniform, so this draws ranks from the
-- caller's random bytes, 6 for each, and shuffles them with a sparse Fisher-Yates. It returns
-- nothing if reading the whole set is cheaper.

local pack_rows, store = require("rows"), require("store")

local random, count, replace, payloads = ARGV[2], #ARGV[2] / 6, ARGV[3] == "1", ARGV[4] == "1"
store.open(false)
if count >= store.size then
    return nil
end

local windows, moved = {}, {}
for i = 1, count do
    local left = replace and store.size or store.size - i + 1
    local slot = struct.unpack("I6", random, 6 * i - 5) % left
    windows[2 * i - 1], windows[2 * i] = moved[slot] or slot, 1
    if not replace then
        moved[slot] = moved[left - 1] or left - 1
    end
end
return pack_rows({}, windows, false, { payloads = payloads })
