-- The inputs of the Lua benchmarks: $N players with random scores, seeded by $SEED.
local players = {size = tonumber(os.getenv("N") or 1000000)}
math.randomseed(tonumber(os.getenv("SEED") or 1))

---@generic T
---@param values T[]
---@return T[]
function players.shuffled(values)
  local copy = {}
  for i, value in ipairs(values) do
    local j = math.random(i)
    copy[i] = copy[j]
    copy[j] = value
  end
  return copy
end

---@return string[] names in random order
function players.names()
  local numbers, names = {}, {}
  for i = 1, players.size do numbers[i] = i end
  for i, number in ipairs(players.shuffled(numbers)) do
    names[i] = ("player:%07d"):format(number)
  end
  return names
end

---@return integer[]
function players.scores()
  local scores = {}
  for i = 1, players.size do scores[i] = math.random(1e9) end
  return scores
end

---@param laps number[]
---@return number
function players.median(laps)
  table.sort(laps)
  return laps[math.ceil(#laps / 2)]
end

return players
