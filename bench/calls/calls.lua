-- calls.c in Lua.
local zset = require "zset"

local TIMES, size = 20000, tonumber(os.getenv("N"))
local random = math.random
math.randomseed(tonumber(os.getenv("SEED") or 1))

---@param number integer
---@return string
local function player(number) return ("player:%07d"):format(number) end

local board, other, words, places = zset.new(), zset.new(), zset.new(), zset.new()
local named, ids = zset.new {payloads = "string", ttl = 3600}, zset.new {members = "integer"}
for i = 1, size do
  local member = player(i * 7919 % size)
  board:add(member, random(1e9))
  other:add(player(i * 7919 % size + math.floor(size / 2)), random(1e9))
  words:add(member, 0)
  places:geo_add(member, 10 * random(), 45 + 10 * random())
  named:add(member, random(1e9), {payload = member})
  ids:add(i - 1, random(1e9))
end
named:sum() -- which makes it keep totals

local names, ranks, bounds, friends, cursor = {}, {}, {}, {}, nil
for i = 1, TIMES do
  names[i], ranks[i], bounds[i] = player(random(size) - 1), random(size), random(1e9)
end
for i = 1, TIMES do
  friends[i] = {}
  for j = 1, 50 do friends[i][j] = names[random(TIMES)] end
end

---@param name string
---@param call fun(i: integer)
---@param per? integer
local function time_call(name, call, per)
  local times, start = per and 1 + math.floor(1000000 / per) or TIMES, os.clock()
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
time_call("cursor and page before, 10", function(i)
  board:page(10, {before = board:cursor(names[i])})
end)
time_call("dense rank", function(i) named:rank(names[i], {dense = true}) end)
time_call("sum by score", function(i) named:sum_by_score(0, bounds[i]) end)
time_call("sum by rank", function(i) named:sum(1, ranks[i]) end)
time_call("weighted sample, 10", function(i) named:sample(10, {weighted = true, seed = i}) end)
time_call("get payload", function(i) named:get_payload(names[i]) end)
time_call("set payload", function(i) named:set_payload(names[i], names[i]) end)
time_call("get ttl", function(i) named:get_ttl(names[i]) end)
time_call("set ttl", function(i) named:set_ttl(names[i], 3600 + ranks[i]) end)
time_call("union", function() zset.union{board, other}:close() end, size)
time_call("intersection", function() zset.intersection{board, other}:close() end, size)
time_call("copy", function() board:copy():close() end, size)
time_call("serialize and back", function() zset.deserialize(board:serialize()):close() end, size)

---Columns of one length, from the members that were drawn.
---@class Batch
---@field names string[]
---@field ids integer[]
---@field lons number[]
---@field lats number[]

---@type table<integer, Batch[]> by their length
local batches = {[10] = {}, [1000] = {}}
for count, list in pairs(batches) do
  for first = 0, TIMES - 1, count do
    local batch = {names = {}, ids = {}, lons = {}, lats = {}}
    for i = 1, count do
      batch.names[i], batch.ids[i] = names[first + i], ranks[first + i] - 1
      batch.lons[i], batch.lats[i] = 10 * random(), 45 + 10 * random()
    end
    list[#list + 1] = batch
  end
end

---@param name string
---@param call fun(batch: Batch, any: Batch) gets the next batch, and one at random
local function time_batch(name, call)
  for _, count in ipairs {10, 1000} do
    local list = batches[count]
    time_call(name .. ", " .. count, function(i)
      call(list[i % #list + 1], list[random(#list)])
    end, count)
  end
end

time_batch("get many", function(b) board:scores(b.names) end)
time_batch("rank many", function(b) board:ranks(b.names) end)
time_batch("incr many", function(b) board:incr_many(b.names) end)
time_batch("remove and add many", function(b)
  board:remove_many(b.names)
  board:add_many(b.names, b.lons)
end)
time_batch("geo add many", function(b, to) places:geo_add_many(b.names, to.lons, to.lats) end)
time_batch("rank an array of ids", function(b) ids:ranks(b.ids) end)
local of_ids = {members = "integer"}
time_batch("from arrays", function(b)
  local made = zset.new(of_ids)
  made:add_many(b.ids, b.lons)
  made:close()
end)
