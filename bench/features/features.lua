-- The workload from Lua, on a plain set and on one with each feature, as in features.c.
-- usage: N=10000 lua5.4 features.lua
local zset = require "zset"

local size = tonumber(os.getenv("N") or 1000000)
-- Every member is inserted and iterated over. The other operations are timed on this many.
local calls = math.min(size, 100000)
math.randomseed(tonumber(os.getenv("SEED") or 1))

---@param count integer
---@return integer[]
local function shuffled(count)
  local numbers = {}
  for i = 1, count do
    local j = math.random(i)
    numbers[i] = numbers[j]
    numbers[j] = i
  end
  return numbers
end

local members, asked, ranks, numbers = {}, {}, shuffled(size), {}
for i, number in ipairs(shuffled(size)) do members[i] = ("player:%07d"):format(number) end
for i = 1, calls do asked[i] = members[ranks[i]] end
for i = 1, size + calls do numbers[i] = math.random(0, 999999999) end

-- A score of two fields is written into one table, as a loop that minds its garbage would do.
local pair = {}

---@class Feature
---@field name string
---@field options table
---@field split? fun(number: integer): integer, integer its two fields
---@field second? boolean whether increments go to the second field
---@field keeps_totals? boolean

---@type Feature[]
local FEATURES = {
  {name = "plain", options = {}},
  {
    name = "fields",
    options = {scores = {"float", "integer"}},
    split = function(number) return number, number % 1000 end,
  },
  {
    name = "ten-values",
    options = {scores = {"integer", "float"}},
    split = function(number) return number // 100000000, number end,
    second = true,
  },
  {name = "payload", options = {payloads = "bytes"}},
  {name = "expiry", options = {ttl = 3600}},
  {name = "cap", options = {max_size = size}},
  {name = "totals", options = {}, keeps_totals = true},
}

---A feature's scores, as an array for each field.
---@param feature Feature
---@return integer[] firsts
---@return integer[]? seconds
local function columns(feature)
  if not feature.split then return numbers end
  local firsts, seconds = {}, {}
  for i, number in ipairs(numbers) do firsts[i], seconds[i] = feature.split(number) end
  return firsts, seconds
end

---@param feature Feature
---@param lap fun(operation?: string, count?: integer) ends one timing, and starts the next
---@return string checksum
local function run(feature, lap)
  local board, firsts, seconds = zset.new(feature.options), columns(feature)
  if feature.keeps_totals then board:sum(1, 1) end

  ---@param names string[]
  ---@param skipped integer scores
  ---@param payload string
  local function add_each(names, skipped, payload)
    if seconds then
      for i = 1, #names do
        pair[1], pair[2] = firsts[skipped + i], seconds[skipped + i]
        board:add(names[i], pair)
      end
    elseif feature.options.payloads then
      local o = {payload = payload}
      for i = 1, #names do board:add(names[i], firsts[skipped + i], o) end
    else
      for i = 1, #names do board:add(names[i], firsts[skipped + i]) end
    end
  end

  local total, ten, last = 0, {limit = 10}, nil
  collectgarbage()
  lap()
  add_each(members, 0, ("a"):rep(16))
  lap("insert", size)
  for i = 1, calls do board:score(asked[i]) end
  lap("score", calls)
  for i = 1, calls do total = total + board:rank(asked[i]) end
  lap("rank", calls)
  for i = 1, calls // 4 do total = total + #board:range(ranks[i], ranks[i] + 9) end
  lap("page10", calls // 4)
  for i = 1, calls // 4 do
    local bound = firsts[i]
    if seconds then bound, pair[1], pair[2] = pair, bound, seconds[i] end
    total = total + #board:range_by_score(bound, math.huge, ten)
  end
  lap("range10", calls // 4)
  for _ in board:iter() do total = total + 1 end
  lap("iterate", size)
  pair[1] = 0
  for i = 1, calls do
    local by = 1 + i % 10
    if feature.second then by, pair[2] = pair, by end
    board:incr(asked[i], by)
  end
  lap("incr", calls)
  add_each(asked, size, ("b"):rep(16))
  lap("update", calls)
  for i = 1, calls // 2 do board:remove(asked[i]) end
  lap("remove", calls // 2)
  for _ = 1, calls // 2 do last = board:pop_min() end
  lap("pop", calls // 2)
  return total .. last
end

local labels, spent = {}, {}
for _ = 1, math.max(3, 200000 // size) do
  for _, feature in ipairs(FEATURES) do
    local start
    local checksum = run(feature, function(operation, count)
      if operation then
        local elapsed, label = os.clock() - start, feature.name .. "/" .. operation
        if not spent[label] then labels[#labels + 1], spent[label] = label, {} end
        table.insert(spent[label], elapsed * 1e9 / count)
      end
      start = os.clock()
    end)
    print("checksum\t" .. checksum)
  end
end

for _, label in ipairs(labels) do
  table.sort(spent[label])
  print(("%s\t%.1f"):format(label, spent[label][(#spent[label] + 1) // 2]))
end
