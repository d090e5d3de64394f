-- The ranks of members. The arguments are the store's, a kind of rank, "1" to count from the
-- highest score, and the members. The reply is MessagePack.

local ranking, store = require("ranking"), require("store")

local kind, down = ARGV[2], ARGV[3] == "1"
store.open(false)

local ranks, present = {}, {}
for i = 1, #ARGV - 3 do
    ranks[i] = store.index_of_member(ARGV[3 + i])
    present[#present + 1] = ranks[i] and i or nil
end
if kind == "dense" then
    table.sort(present, function(a, b)
        return ranks[down and b or a] < ranks[down and a or b]
    end)
end
for _, i in ipairs(present) do
    ranks[i] = ranking[kind](ranks[i], down)
end
return cmsgpack.pack(ranks)
