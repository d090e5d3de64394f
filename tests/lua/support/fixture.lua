-- One use of every call, on small sets that can be built again and again.
local zset = require "zset"

local unpack = unpack or table.unpack

local fixture = {}

-- Short members, which Lua interns, and ones too long for the binding's buffers on the stack.
local function member(i)
  return ("m%d"):format(i) .. ("x"):rep(i % 3 == 0 and 300 or 0)
end

-- A layout is an encoding, where a "full listpack" is one that one more member converts, and
-- perhaps features: "records" have payloads, a ttl and a cap, and "fields" have two fields as well.
fixture.layouts = {
  "listpack", "full listpack", "skiplist",
  "full listpack of records", "skiplist of records", "listpack of fields", "skiplist of fields",
}

local PLACE = 3673983950397063 -- the score of 13.4, 52.5

-- All scores of `f.z` are equal, and a place if they can be, so that lex ranges and GEO both apply.
-- With a ttl, one more member is due, and `f.reads` counts the readings of the clock, each of which
-- calls `f.on_clock`.
function fixture.new(layout, path)
  local has_fields, has_records = layout:find("fields"), layout:find(" of ")
  local f = {names = {member(3), member(9), member(1)}, path = path, now = 0, reads = 0}
  local options = {listpack_value = 1000}
  if has_fields then options.scores, options.descending = {"float", "integer"}, {false, true} end
  if has_records then
    f.with_payloads, f.payload, f.ttl = true, ("p"):rep(300), 50
    f.payloads = {"three", false, f.payload}
    function f.clock()
      f.reads = f.reads + 1
      if f.on_clock then return f.on_clock() end
      return f.now
    end
    options.payloads, options.ttl, options.max_size, options.clock = "string", 100, 7, f.clock
  end
  function f.score(first) return has_fields and {first, 2} or first end

  f.other = zset.new(options)
  for i = 5, 8 do f.other:add(member(i), f.score(i)) end
  options.listpack_entries = layout:find("skiplist") and 0 or layout:find("full") and 6 or 128
  f.z = zset.new(options)
  for i = 1, 6 do
    f.z:add(member(i), f.score(PLACE), {payload = has_records and i > 1 and member(i + 1) or nil})
  end
  f.snapshot = f.z:serialize()
  if has_records then f.z:set_ttl("m5", 1) end
  f.scores, f.now, f.reads = {f.score(1), f.score(2), f.score(3)}, 10, 0
  return f
end

-- fixture.new, where `f.z` is durable. Its file is new.
function fixture.durable(layout, path)
  local f = fixture.new(layout, path)
  local now = f.now
  f.now = 0
  local file = assert(io.open(path, "wb"))
  assert(file:write(f.z:serialize()) and file:close())
  f.z = zset.open(path, {sync = false, clock = f.clock})
  f.now = now
  return f
end

-- What the file at `f.path` holds.
function fixture.load(f)
  return (assert(zset.load(f.path, {clock = f.clock})))
end

-- The layouts that a call suits.
function fixture.layouts_for(name)
  local layouts = {}
  for _, layout in ipairs(fixture.layouts) do
    local lacks_records = (name:find("payload") or name == "set_ttl") and not layout:find(" of ")
    if not lacks_records and not (name:find("^geo") and layout:find("fields")) then
      layouts[#layouts + 1] = layout
    end
  end
  return layouts
end

-- These two add a read's or a write's options for records, if the set has them.
local function read(f, options)
  options.with_payloads = f.with_payloads
  return options
end

local function write(f, options)
  options.payload, options.ttl = f.payload, f.ttl
  return options
end

-- Tables that are too short, too long, and left out.
local function used_tables()
  return {{member(3)}, {{0, 0}, 2, 3, 4, 5, 6, 7}, nil, {}}
end

local function collect_rows(step, state, control)
  local seen = {}
  for a, b, c, d in step, state, control do seen[#seen + 1] = {a, b, c, d} end
  return seen
end

local HUGE, SQUARE = math.huge, {{13, 52}, {14, 52}, {14, 53}, {13, 53}}
local DEGREES = {1, 2, 3}

-- Each of these uses the set `f.z`.
fixture.on_set = {
  add = function(f) return f.z:add("new", f.score(1), write(f, {nx = true})) end,
  add_many = function(f)
    return f.z:add_many(f.names, f.scores, {payloads = f.payloads, ttl = f.ttl})
  end,
  around = function(f)
    return f.z:around("m2", 2, read(f, {shared = true, into = used_tables()}))
  end,
  at = function(f) return f.z:at(3, read(f, {})) end,
  begin_save = function(f) return f.z:begin_save(f.path):wait() end,
  check = function(f) return f.z:check() end,
  clear = function(f) return f.z:clear() end,
  copy = function(f) return f.z:copy() end,
  count_by_lex = function(f) return f.z:count_by_lex {prefix = "m"} end,
  count_by_score = function(f) return f.z:count_by_score(0, HUGE) end,
  cursor = function(f) return f.z:cursor(f.names[1]) end,
  encoding = function(f) return f.z:encoding() end,
  geo_add = function(f) return f.z:geo_add("new", 2.35, 48.85, write(f, {})) end,
  geo_add_many = function(f) return f.z:geo_add_many(f.names, DEGREES, DEGREES, {ttl = f.ttl}) end,
  geo_distance = function(f) return f.z:geo_distance("m1", "m2", {unit = "km"}) end,
  geo_hash = function(f) return f.z:geo_hash("m1") end,
  geo_position = function(f) return f.z:geo_position("m1") end,
  geo_search = function(f) return f.z:geo_search(read(f, {polygon = SQUARE, limit = 4})) end,
  get_payload = function(f) return f.z:get_payload("m2") end,
  get_ttl = function(f) return f.z:get_ttl("m2") end,
  incr = function(f) return f.z:incr("new", 2, write(f, {})) end,
  incr_many = function(f) return f.z:incr_many(f.names, f.scores, {ttl = f.ttl}) end,
  iter = function(f) return collect_rows(f.z:iter(2, 5, read(f, {}))) end,
  members = function(f) return f.z:members(2, 5) end,
  memory_usage = function(f) return f.z:memory_usage() > 0 end,
  options = function(f) return f.z:options().ties end,
  page = function(f) return f.z:page(3, read(f, {})) end,
  path = function(f) return f.z:path() end,
  pop_by_score = function(f) return f.z:pop_by_score(0, HUGE, read(f, {limit = 4})) end,
  pop_max = function(f) return f.z:pop_max(read(f, {})) end,
  pop_min = function(f) return f.z:pop_min(read(f, {})) end,
  range = function(f) return f.z:range(read(f, {reverse = true})) end,
  range_by_lex = function(f) return f.z:range_by_lex(read(f, {min = "m2", offset = 1})) end,
  range_by_score = function(f) return f.z:range_by_score(0, HUGE, read(f, {into = {{}}})) end,
  rank = function(f) return f.z:rank("m4", {dense = true}) end,
  ranks = function(f) return f.z:ranks(f.names, {dense = true}) end,
  remove = function(f) return f.z:remove("m4") end,
  remove_by_lex = function(f) return f.z:remove_by_lex {max = "m4"} end,
  remove_by_score = function(f) return f.z:remove_by_score(0, HUGE) end,
  remove_many = function(f) return f.z:remove_many(f.names) end,
  remove_range = function(f) return f.z:remove_range(2, 4) end,
  sample = function(f) return f.z:sample(5, read(f, {seed = 7, weighted = f.with_payloads})) end,
  save = function(f) return f.z:save(f.path) end,
  score = function(f) return f.z:score("m4") end,
  scores = function(f) return f.z:scores(f.names) end,
  serialize = function(f) return f.z:serialize() end,
  set_payload = function(f) return f.z:set_payload("m2", f.payload) end,
  set_ttl = function(f) return f.z:set_ttl("m2", 7) end,
  standings = function(f) return f.z:standings(4, read(f, {offset = 1, dense = true})) end,
  subset = function(f) return f.z:subset(f.names) end,
  sum = function(f) return f.z:sum(2, 3) end,
  sum_by_score = function(f) return f.z:sum_by_score(0, HUGE) end,
  sync = function(f) return f.z:sync() end,
  trim = function(f) return f.z:trim(2, read(f, {})) end,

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
  deserialize = function(f) return zset.deserialize(f.snapshot, {clock = f.clock}) end,
  load = function() return zset.load("tests/fixtures/format-1/no-listpack.zset") end,
  new = function(f) return zset.new {ties = "arrival", ttl = f.ttl, clock = f.clock} end,
  open = function(f)
    os.remove(f.path)
    return zset.open(f.path, {ttl = f.ttl, clock = f.clock}):close()
  end,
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
      local set = value
      value = {set:range {with_payloads = set:options().payloads ~= nil}}
      for _, name in ipairs(value[1]) do value[#value + 1] = set:get_ttl(name) end
    end
    parts[i] = type(value) == "table" and "{" .. fixture.show(unpack(value)) .. "}"
      or type(value) == "number" and ("%.17g"):format(value)
      or tostring(value)
  end
  return table.concat(parts, " ")
end

return fixture
