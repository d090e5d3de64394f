-- The asks of an order book. Each member is a price level, whose score is its price and quantity.
local zset = require "zset"

local asks = zset.new({scores = {"float", "integer"}}) --[[@as zset.FieldSet]]

---@param price number
---@param quantity integer Negative to take from the level.
local function change(price, quantity)
  local level = ("%.2f"):format(price)
  asks:add(level, {price, 0}, {nx = true})
  if asks:incr(level, {0, quantity})[2] <= 0 then asks:remove(level) end
end

---How much is on offer at `price` or less, in O(log n).
---@param price number
---@return integer
local function depth(price)
  return asks:sum_by_score(-math.huge, price)[2]
end

---Buys from the cheapest levels up, and returns the cost.
---@param quantity integer
---@return number
local function buy(quantity)
  local cost = 0
  while quantity > 0 do
    local _, best = asks:at(1)
    if not best then break end
    local taken = math.min(quantity, best[2])
    change(best[1], -taken)
    cost, quantity = cost + taken * best[1], quantity - taken
  end
  return cost
end

change(100.25, 300)
change(100.50, 200)
change(101.00, 500)
change(100.25, 100)
print(("depth to 100.50: %d"):format(depth(100.50)))
print(("450 cost %.2f"):format(buy(450)))
print(("depth to 100.50: %d, and the best ask is %s"):format(depth(100.50), asks:at(1)))
