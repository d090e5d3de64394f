-- Removes a window. The action is "pop", which returns the entries, or the step of a slice.

local open_window, pack_rows, store = require("window"), require("rows"), require("store")

local action, window = ARGV[2], open_window(true)
if not window or window.is_large then
    return window and { window.count }
end
local reply = window.count
if action == "pop" then
    window.detail.verify = true
    reply = pack_rows({}, { window.rank, window.count }, window.down, window.detail)
end

-- The caller will raise for a member that it cannot decode, and then nothing must be lost.
if window.count == 0 or store.has_foreign then
    return reply
end
local step = tonumber(action) or 1
if step == 1 then
    store.remove(window.index, window.count)
else
    local skipped = window.down and 0 or (window.count - 1) % step
    for index = window.index + window.count - 1 - skipped, window.index, -step do
        store.remove(index, 1)
    end
end
store.close()
return reply
