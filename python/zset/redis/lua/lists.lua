-- Commands that take a list of any length. Lua's unpack() fails near 8,000 values.

local lists = { CHUNK = 1000 }

-- Runs a command on each part of `words`. Pairs stay together, since a part's length is even.
---@param command string
---@param key string
---@param words (string|number)[]
---@return any[] replies one after the other, if the command returns an array
function lists.call(command, key, words)
    local all
    for first = 1, #words, 2 * lists.CHUNK do
        local last = math.min(first + 2 * lists.CHUNK - 1, #words)
        local reply = redis.call(command, key, unpack(words, first, last))
        all = all and type(reply) == "table" and lists.extend(all, reply) or reply
    end
    return all or {}
end

---@param list any[]
---@param more any[]
---@return any[] list
function lists.extend(list, more)
    local size = #list
    for i = 1, #more do
        list[size + i] = more[i]
    end
    return list
end

return lists
