-- Counts or reads a window. The action is "count", or the kind of rank to give its first entry.

local open_window, pack_rows = require("window"), require("rows")
local ranking, store = require("ranking"), require("store")

local action, window = ARGV[2], open_window(false)
if not window or action == "count" then
    return window and window.count
elseif window.is_large then
    return { window.count }
end
local down = window.down
local given = window.count > 0 and ranking[action](ranking.ordinal(window.rank, down), down) or 0
local facts = { window.rank, given, store.sequence }
return pack_rows(facts, { window.rank, window.count }, down, window.detail)
