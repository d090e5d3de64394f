-- Compares as memcmp does. Lua's own < follows the server's locale.
---@param a string
---@param b string
---@return boolean
return function(a, b)
    for i = 1, math.min(#a, #b) do
        if a:byte(i) ~= b:byte(i) then
            return a:byte(i) < b:byte(i)
        end
    end
    return #a < #b
end
