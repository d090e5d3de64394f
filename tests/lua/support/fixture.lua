-- One use of every call, on small sets that can be built again and again.
local zset = require "zset"

local unpack = unpack or table.unpack

local fixture = {}

-- Short members, which Lua interns, and ones too long for the binding's buffers on the stack.
local function member(i)
  return ("m%d"):format(i) .. ("x"):rep(i % 3 == 0 and 300 or 0)
end

-- `layout` is "listpack", "skiplist", or "full listpack": a listpack that one more member converts.
-- All scores are the same place, so that lex ranges and GEO both apply.
function fixture.new(layout, path)
  local entries = ({listpack = 128, skiplist = 0, brim = 6})[layout]
  local z, other = zset.new {listpack_entries = entries, listpack_value = 1000}, zset.new()
  for i = 1, 6 do z:geo_add(member(i), 13.4, 52.5) end
  for i = 5, 8 do other:add(member(i), i) end
  return {
    z = z, other = other, names = {member(3), member(9), member(1)}, snapshot = z:serialize(),
    path = path,
  }
end

local function collect_rows(step, state, control)
  local seen = {}
  for a, b, c in step, state, control do seen[#seen + 1] = {a, b, c} end
  return seen
end

local HUGE, SQUARE = math.huge, {{13, 52}, {14, 52}, {14, 53}, {13, 53}}

-- Each of these uses the set `f.z`.
fixture.on_set = {
  add = function(f) return f.z:add("new", 1, {nx = true}) end,
  add_many = function(f) return f.z:add_many(f.names, {1, 2, 3}) end,
  around = function(f) return f.z:around("m2", 2, {shared = true}) end,
  at = function(f) return f.z:at(3) end,
  check = function(f) return f.z:check() end,
  clear = function(f) return f.z:clear() end,
  copy = function(f) return f.z:copy() end,
  count_by_lex = function(f) return f.z:count_by_lex {prefix = "m"} end,
  count_by_score = function(f) return f.z:count_by_score(0, HUGE) end,
  encoding = function(f) return f.z:encoding() end,
  geo_add = function(f) return f.z:geo_add("new", 2.35, 48.85) end,
  geo_distance = function(f) return f.z:geo_distance("m1", "m2", {unit = "km"}) end,
  geo_hash = function(f) return f.z:geo_hash("m1") end,
  geo_position = function(f) return f.z:geo_position("m1") end,
  geo_search = function(f) return f.z:geo_search {polygon = SQUARE, limit = 4} end,
  incr = function(f) return f.z:incr("new", 2) end,
  iter = function(f) return collect_rows(f.z:iter()) end,
  memory_usage = function(f) return f.z:memory_usage() > 0 end,
  options = function(f) return f.z:options().ties end,
  page = function(f) return f.z:page(3) end,
  pop_by_score = function(f) return f.z:pop_by_score(0, HUGE, {limit = 4}) end,
  pop_max = function(f) return f.z:pop_max() end,
  pop_min = function(f) return f.z:pop_min() end,
  range = function(f) return f.z:range {reverse = true} end,
  range_by_lex = function(f) return f.z:range_by_lex {min = "m2", offset = 1} end,
  range_by_score = function(f) return f.z:range_by_score(0, HUGE) end,
  rank = function(f) return f.z:rank("m4") end,
  remove = function(f) return f.z:remove("m4") end,
  remove_by_lex = function(f) return f.z:remove_by_lex {max = "m4"} end,
  remove_by_score = function(f) return f.z:remove_by_score(0, HUGE) end,
  remove_range = function(f) return f.z:remove_range(2, 4) end,
  sample = function(f) return f.z:sample(5, {seed = 7}) end,
  save = function(f) return f.z:save(f.path) end,
  score = function(f) return f.z:score("m4") end,
  scores = function(f) return f.z:scores(f.names) end,
  serialize = function(f) return f.z:serialize() end,
  standings = function(f) return f.z:standings(4, {offset = 1}) end,
  subset = function(f) return f.z:subset(f.names) end,
  trim = function(f) return f.z:trim(2) end,

  difference = function(f) return zset.difference {f.z, f.other} end,
  intersection = function(f) return zset.intersection({f.other, f.z}, {aggregate = "min"}) end,
  intersection_size = function(f) return zset.intersection_size {f.z, f.other} end,
  union = function(f) return zset.union({f.z, f.other}, {weights = {1, 2}}) end,

  __eq = function(f) return f.z == f.other end,
  __len = function(f) return #f.z end,
  __pairs = function(f) return collect_rows(getmetatable(f.z).__pairs(f.z)) end,
}

fixture.calls = {
  close = function(f) return f.other:close() end,
  deserialize = function(f) return zset.deserialize(f.snapshot) end,
  load = function() return zset.load("tests/fixtures/format-1/no-listpack.zset") end,
  new = function() return zset.new {ties = "arrival"} end,
  __tostring = function(f) return (tostring(f.z):gsub(":.*", "")) end,
}
for name, call in pairs(fixture.on_set) do fixture.calls[name] = call end

-- Values as text, to compare. It checks each set that it meets.
function fixture.show(...)
  local parts = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) == "userdata" and tostring(value) ~= "zset (closed)" then
      value:check()
      value = {value:range()}
    end
    parts[i] = type(value) == "table" and "{" .. fixture.show(unpack(value)) .. "}"
      or type(value) == "number" and ("%.17g"):format(value)
      or tostring(value)
  end
  return table.concat(parts, " ")
end

return fixture
