-- calls.c in Lua.
local zset = require "zset"

local TIMES, size = 20000, tonumber(os.getenv("N"))
local random = math.random
math.randomseed(tonumber(os.getenv("SEED") or 1))

---@param number integer
---@return string
local function player(number) return ("player:%07d"):format(number) end

local board, other, words, places = zset.new(), zset.new(), zset.new(), zset.new()
for i = 1, size do
  local member = player(i * 7919 % size)
  board:add(member, random(1e9))
  other:add(player(i * 7919 % size + size // 2), random(1e9))
  words:add(member, 0)
  places:geo_add(member, 10 * random(), 45 + 10 * random())
end

local names, friends, cursor = {}, {}, nil
for i = 1, TIMES do names[i] = player(random(size) - 1) end
for i = 1, TIMES do
  friends[i] = {}
  for j = 1, 50 do friends[i][j] = names[random(TIMES)] end
end

---@param name string
---@param call fun(i: integer)
---@param per? integer
local function time_call(name, call, per)
  local times, start = per and 1 + 1000000 // per or TIMES, os.clock()
  for i = 1, times do call(i) end
  print(("%s\t%.1f"):format(name, (os.clock() - start) * 1e9 / times / (per or 1)))
end

---@param query table
local function search(query)
  query.lon, query.lat = 10 * random(), 45 + 10 * random()
  places:geo_search(query)
end

time_call("shared rank", function(i) board:rank(names[i], {shared = true}) end)
time_call("standings, 10", function()
  board:standings(10, {offset = random(size), shared = true})
end)
time_call("around, 11", function(i) board:around(names[i], 5, {shared = true}) end)
time_call("page, 10", function() cursor = select(3, words:page(10, {after = cursor})) end)
time_call("prefix, 10", function(i)
  words:range_by_lex{prefix = names[i]:sub(1, -2), limit = 10}
end)
time_call("sample, 10", function(i) board:sample(10, {seed = i}) end)
time_call("subset, 50", function(i) board:subset(friends[i]) end)
time_call("radius, 2 km", function() search{radius = 2000, lon = 0, lat = 0} end)
time_call("nearest, 10", function() search{limit = 10, lon = 0, lat = 0} end)
time_call("union", function() zset.union{board, other}:close() end, size)
time_call("intersection", function() zset.intersection{board, other}:close() end, size)
time_call("copy", function() board:copy():close() end, size)
time_call("serialize and back", function() zset.deserialize(board:serialize()):close() end, size)
