-- Draws entries uniformly. ZRANDMEMBER is only roughly uniform, so this draws ranks from a hash of
-- a nonce, and shuffles them with a sparse Fisher-Yates. It returns nothing if reading the whole
-- set is cheaper.

local pack_rows, store = require("rows"), require("store")

local nonce, count, replace, payloads = ARGV[2], tonumber(ARGV[3]), ARGV[4] == "1", ARGV[5] == "1"
store.open(false)
if count >= store.size then
    return nil
end

local windows, moved = {}, {}
for i = 1, count do
    local left = replace and store.size or store.size - i + 1
    local slot = tonumber(redis.sha1hex(nonce .. i):sub(1, 13), 16) % left
    windows[2 * i - 1], windows[2 * i] = moved[slot] or slot, 1
    if not replace then
        moved[slot] = moved[left - 1] or left - 1
    end
end
return pack_rows({}, windows, false, { payloads = payloads })
