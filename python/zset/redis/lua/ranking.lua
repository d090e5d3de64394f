-- The kinds of rank. Each takes an entry's index, and returns its rank in a direction.

local store = require("store")

local ranking = {}

---@param index integer
---@param down boolean
---@return integer
function ranking.ordinal(index, down)
    return down and store.size - 1 - index or index
end

---@param index integer
---@param down boolean
---@return integer
function ranking.shared(index, down)
    local beside_ties = store.index_of_score(store.scores(index, 1)[1], down)
    return down and store.size - beside_ties or beside_ties
end

-- How often the score changes from one index up to another. It reads a window of scores, and then
-- jumps to the last entry that ties with the window's last.
---@param from integer
---@param to integer
---@return integer
local function changes(from, to)
    local count, width = 0, 16
    while from < to do
        local scores, before = store.scores(from, math.min(width, to - from + 1)), count
        for i = 2, #scores do
            count = count + (scores[i] ~= scores[i - 1] and 1 or 0)
        end
        from = store.index_of_score(scores[#scores], true) - 1
        width = count - before > 1 and math.min(2 * width, 1024) or 16
    end
    return count
end

-- It counts on from the entry that it was last asked about, so ask in the order of ranks.
local last_index, last_rank = nil, 0

---@param index integer
---@param down boolean
---@return integer
function ranking.dense(index, down)
    last_index = last_index or ranking.ordinal(0, down)
    last_rank = last_rank + changes(math.min(index, last_index), math.max(index, last_index))
    last_index = index
    return last_rank
end

return ranking
