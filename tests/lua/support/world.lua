-- One use of every call, on a small world that can be built again and again.
local zset = require "zset"

local world = {}

-- Short members, which Lua interns, and ones too long for the binding's buffers on the stack.
local function member(i)
  return ("m%d"):format(i) .. ("x"):rep(i % 3 == 0 and 300 or 0)
end

-- `layout` is "listpack", "skiplist", or "brim": a listpack that one more member converts.
-- All scores are the same place, so that lex ranges and GEO both apply.
function world.new(layout, path)
  local entries = ({listpack = 128, skiplist = 0, brim = 6})[layout]
  local z, other = zset.new {listpack_entries = entries, listpack_value = 1000}, zset.new()
  for i = 1, 6 do z:geo_add(member(i), 13.4, 52.5) end
  for i = 5, 8 do other:add(member(i), i) end
  return {
    z = z, other = other, names = {member(3), member(9), member(1)}, snapshot = z:serialize(),
    path = path,
  }
end

local function drain(step, state, control)
  local seen = {}
  for a, b, c in step, state, control do seen[#seen + 1] = {a, b, c} end
  return seen
end

local HUGE, SQUARE = math.huge, {{13, 52}, {14, 52}, {14, 53}, {13, 53}}

-- Each of these uses the set `w.z`.
world.on_set = {
  add = function(w) return w.z:add("new", 1, {nx = true}) end,
  add_many = function(w) return w.z:add_many(w.names, {1, 2, 3}) end,
  around = function(w) return w.z:around("m2", 2, {shared = true}) end,
  at = function(w) return w.z:at(3) end,
  check = function(w) return w.z:check() end,
  clear = function(w) return w.z:clear() end,
  copy = function(w) return w.z:copy() end,
  count_by_lex = function(w) return w.z:count_by_lex {prefix = "m"} end,
  count_by_score = function(w) return w.z:count_by_score(0, HUGE) end,
  encoding = function(w) return w.z:encoding() end,
  geo_add = function(w) return w.z:geo_add("new", 2.35, 48.85) end,
  geo_distance = function(w) return w.z:geo_distance("m1", "m2", {unit = "km"}) end,
  geo_hash = function(w) return w.z:geo_hash("m1") end,
  geo_position = function(w) return w.z:geo_position("m1") end,
  geo_search = function(w) return w.z:geo_search {polygon = SQUARE, limit = 4} end,
  incr = function(w) return w.z:incr("new", 2) end,
  iter = function(w) return drain(w.z:iter()) end,
  memory_usage = function(w) return w.z:memory_usage() > 0 end,
  options = function(w) return w.z:options().ties end,
  page = function(w) return w.z:page(3) end,
  pop_by_score = function(w) return w.z:pop_by_score(0, HUGE, {limit = 4}) end,
  pop_max = function(w) return w.z:pop_max() end,
  pop_min = function(w) return w.z:pop_min() end,
  range = function(w) return w.z:range {reverse = true} end,
  range_by_lex = function(w) return w.z:range_by_lex {min = "m2", offset = 1} end,
  range_by_score = function(w) return w.z:range_by_score(0, HUGE) end,
  rank = function(w) return w.z:rank("m4") end,
  remove = function(w) return w.z:remove("m4") end,
  remove_by_lex = function(w) return w.z:remove_by_lex {max = "m4"} end,
  remove_by_score = function(w) return w.z:remove_by_score(0, HUGE) end,
  remove_range = function(w) return w.z:remove_range(2, 4) end,
  sample = function(w) return w.z:sample(5, {seed = 7}) end,
  save = function(w) return w.z:save(w.path) end,
  score = function(w) return w.z:score("m4") end,
  scores = function(w) return w.z:scores(w.names) end,
  serialize = function(w) return w.z:serialize() end,
  standings = function(w) return w.z:standings(4, {offset = 1}) end,
  subset = function(w) return w.z:subset(w.names) end,
  trim = function(w) return w.z:trim(2) end,

  difference = function(w) return zset.difference {w.z, w.other} end,
  intersection = function(w) return zset.intersection({w.other, w.z}, {aggregate = "min"}) end,
  intersection_size = function(w) return zset.intersection_size {w.z, w.other} end,
  union = function(w) return zset.union({w.z, w.other}, {weights = {1, 2}}) end,

  __eq = function(w) return w.z == w.other end,
  __len = function(w) return #w.z end,
  __pairs = function(w) return drain(getmetatable(w.z).__pairs(w.z)) end,
}

world.calls = {
  close = function(w) return w.other:close() end,
  deserialize = function(w) return zset.deserialize(w.snapshot) end,
  load = function() return zset.load("tests/fixtures/format-1/no-listpack.zset") end,
  new = function() return zset.new {ties = "arrival"} end,
  __tostring = function(w) return (tostring(w.z):gsub(":.*", "")) end,
}
for name, call in pairs(world.on_set) do world.calls[name] = call end

-- Values as text, to compare. It checks each set that it meets.
function world.show(...)
  local parts = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) == "userdata" and tostring(value) ~= "zset (closed)" then
      value:check()
      value = {value:range()}
    end
    parts[i] = type(value) == "table" and "{" .. world.show((unpack or table.unpack)(value)) .. "}"
      or type(value) == "number" and ("%.17g"):format(value)
      or tostring(value)
  end
  return table.concat(parts, " ")
end

return world
