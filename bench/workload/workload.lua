-- Four of workload.h's operations in Lua, on zset or on a table kept sorted in pure Lua.
-- usage: N=10000 lua5.4 workload.lua zset|table
local size = tonumber(os.getenv("N"))
math.randomseed(tonumber(os.getenv("SEED") or 1))

---A board as game code writes it: scores by member, and members in order.
---@class SortedTable
---@field scores table<string, number>
---@field order string[]
local SortedTable = {}
SortedTable.__index = SortedTable

---@param member string
---@return integer
function SortedTable:rank(member)
  local scores, order, score = self.scores, self.order, self.scores[member]
  local low, high = 1, #order + 1
  while low < high do
    local middle = (low + high) // 2
    local other = order[middle]
    if scores[other] < score or (scores[other] == score and other < member) then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

---@param member string
function SortedTable:remove(member)
  table.remove(self.order, self:rank(member))
  self.scores[member] = nil
end

---@param member string
---@param score number
function SortedTable:add(member, score)
  if self.scores[member] then self:remove(member) end
  self.scores[member] = score
  table.insert(self.order, self:rank(member), member)
end

---A write to the table is O(n), so it starts with all but the first `timed` members, sorted once.
---@param members string[]
---@param scores number[]
---@param timed integer
---@return SortedTable
local function sorted_table(members, scores, timed)
  local by_member, order = {}, table.move(members, timed + 1, size, 1, {})
  for i = timed + 1, size do by_member[members[i]] = scores[i] end
  table.sort(order, function(a, b)
    return by_member[a] < by_member[b] or (by_member[a] == by_member[b] and a < b)
  end)
  return setmetatable({scores = by_member, order = order}, SortedTable)
end

local spent = {insert = 0, rank = 0, update = 0, remove = 0}
local rounds = math.max(1, 400000 // size)
if arg[1] == "table" then rounds = 1 end

---@param name string
---@param start number
---@param count integer
---@return number
local function lap(name, start, count)
  spent[name] = spent[name] + (os.clock() - start) * 1e9 / count / rounds
  return os.clock()
end

---@param values any[]
---@return any[]
local function shuffled(values)
  local copy = {}
  for i, value in ipairs(values) do
    local j = math.random(i)
    copy[i] = copy[j]
    copy[j] = value
  end
  return copy
end

for _ = 1, rounds do
  local numbers, added, scores, rescores = {}, {}, {}, {}
  for i = 1, size do numbers[i] = i end
  for i, number in ipairs(shuffled(numbers)) do
    added[i] = ("player:%07d"):format(number)
    scores[i], rescores[i] = math.random(1e9), math.random(1e9)
  end
  local asked = shuffled(added)
  local timed = arg[1] == "table" and math.min(size, 200000000 // size, 2000) or size
  local board = arg[1] == "table" and sorted_table(added, scores, timed) or require("zset").new()

  local start = os.clock()
  for i = 1, timed do board:add(added[i], scores[i]) end
  start = lap("insert", start, timed)
  for i = 1, size do board:rank(asked[i]) end
  start = lap("rank", start, size)
  for i = 1, timed do board:add(added[i], rescores[i]) end
  start = lap("update", start, timed)
  for i = 1, timed // 2 do board:remove(asked[i]) end
  lap("remove", start, timed // 2)
end

for _, name in ipairs{"insert", "rank", "update", "remove"} do
  print(("%s\t%.1f"):format(name, spent[name]))
end
