-- Entries as a reply: strings of MessagePack, each with about a chunk of them. Each holds four
-- arrays: facts about the whole reply, the entries, their payloads and their deadlines.

local lists, store = require("lists"), require("store")

---@alias Detail { payloads: boolean?, deadlines: boolean?, verify: boolean? }

---@param facts any[]
---@param windows integer[] a rank, a count, the next rank...
---@param down boolean
---@param detail Detail
---@return string|string[] reply a lone string as itself
return function(facts, windows, down, detail)
    local reply, columns, filled = {}, nil, 0
    for w = 1, #windows, 2 do
        local rank, count = windows[w], windows[w + 1]
        for done = 0, count - 1, lists.CHUNK do
            local some = math.min(lists.CHUNK, count - done)
            local more = { store.read(rank + done, some, down, detail) }
            for i = 1, columns and #more or 0 do
                lists.extend(columns[i], more[i])
            end
            columns, filled = columns or more, filled + some
            if filled >= lists.CHUNK then
                reply[#reply + 1], columns, filled = cmsgpack.pack(facts, unpack(columns)), nil, 0
            end
        end
    end
    if columns or #reply == 0 then
        reply[#reply + 1] = cmsgpack.pack(facts, unpack(columns or { {}, {}, {} }))
    end
    return reply[2] and reply or reply[1]
end
