-- The entries between pairs of cuts, or only their count if that is above a limit.

local pack_rows, store = require("rows"), require("store")

local max_count, payloads = tonumber(ARGV[2]), ARGV[3] == "1"
store.open(false)

local windows, count = {}, 0
for i = 1, #ARGV - 3, 2 do
    windows[i] = store.index_of_cut(ARGV[3 + i])
    windows[i + 1] = store.index_of_cut(ARGV[4 + i]) - windows[i]
    count = count + windows[i + 1]
end
return count > max_count and count or pack_rows({}, windows, false, { payloads = payloads })
