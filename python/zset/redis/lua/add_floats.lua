-- An increment of a float, as key_increment makes it in libzset. There is no sum if it would be
-- NaN, or if an integer would count on past those that a double holds.
---@param from number
---@param by number
---@param is_integer boolean whether `by` was given as one
---@return number? sum
return function(from, by, is_integer)
    local sum = from + by
    if math.abs(sum) < 2 ^ 53 then
        return sum
    end
    local counts = is_integer and math.abs(from) <= 2 ^ 53 and from % 1 == 0
    local is_inexact = counts and (math.abs(sum) > 2 ^ 53 or sum - from ~= by)
    return sum == sum and not is_inexact and sum or nil
end
