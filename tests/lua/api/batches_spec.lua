-- Arrays of members, against plain tables and single calls.
local raises = require "support.raises"
local zset = require "zset"

local function repeated(count, make)
  local values = {}
  for i = 1, count do values[i] = make(i) end
  return values
end

local z
before_each(function()
  z = zset.new()
  z:add_many({"a", "b", "c", "d"}, {1, 2, 2, 4})
end)

local function assert_unchanged()
  assert.same({{"a", "b", "c", "d"}, {1, 2, 2, 4}}, {z:range()})
end

it("batches of any length agree with a table of scores", function()
  math.randomseed(16)
  for _, kind in ipairs {"string", "integer"} do
    for _, count in ipairs {0, 1, 255, 256, 257, 700} do
      local function draw()
        local id = math.random(400)
        return kind == "string" and ("%03d"):format(id) or id
      end
      local set, model = zset.new {members = kind}, {}
      local members = repeated(count, draw)
      local by = repeated(count, function() return math.random(9) end)
      assert.same({}, {set:incr_many(members, by)})
      set:incr_many(members)
      set:incr_many(members, 0.5)
      for i, member in ipairs(members) do model[member] = (model[member] or 0) + by[i] + 1.5 end

      local gone, removed = repeated(count / 4, draw), 0
      for _, member in ipairs(gone) do
        removed, model[member] = removed + (model[member] and 1 or 0), nil
      end
      assert.equal(removed, set:remove_many(gone))

      local asked = repeated(count, draw)
      local function ranks_by(is_ahead)
        return repeated(count, function(i)
          local member, rank = asked[i], 1
          if not model[member] then return false end
          for other, score in pairs(model) do
            if is_ahead(score - model[member], other < member) then rank = rank + 1 end
          end
          return rank
        end)
      end
      assert.same(repeated(count, function(i) return model[asked[i]] or false end),
        set:scores(asked))
      assert.same(ranks_by(function(gap, is_less) return gap < 0 or gap == 0 and is_less end),
        set:ranks(asked))
      assert.same(ranks_by(function(gap) return gap > 0 end),
        set:ranks(asked, {reverse = true, shared = true}))
    end
  end
end)

describe("incr_many", function()
  it("takes options in place of the increment, but not an empty array", function()
    local timed = zset.new {ttl = 100, clock = function() return 0 end}
    timed:incr_many({"a"}, {ttl = 5})
    timed:incr_many({"b"}, {7}, {ttl = 6})
    timed:incr_many({"c"}, nil, {})
    assert.same({1, 7, 1}, timed:scores {"a", "b", "c"})
    assert.same({5, 6, 100}, {timed:get_ttl("a"), timed:get_ttl("b"), timed:get_ttl("c")})
    raises("differ in length", timed.incr_many, timed, {"a"}, {})
  end)

  it("with several fields takes a score for all, or an array of scores", function()
    local runs = zset.new {scores = {"integer", "float"}}
    runs:incr_many({"a", "b"}, {1, 0.5})
    runs:incr_many({"a", "b"}, {{10, 0}, {0, 10}})
    runs:incr_many({"a", "a"}, 100)
    assert.same({{211, 0.5}, {1, 10.5}}, runs:scores {"a", "b"})
    raises("must be an array of 2 fields", runs.incr_many, runs, {"a", "b", "c"}, {1, 2, 3})
    raises("increments[2] must be an array", runs.incr_many, runs, {"a", "b"}, {{1, 2}, 3})
  end)

  it("names a bad element, and changes nothing", function()
    raises("differ in length", z.incr_many, z, {"a", "b"}, {1})
    raises("members[2]", z.incr_many, z, {"a", 7})
    raises("the increment of members[1]", z.incr_many, z, {"a"}, 0 / 0)
    raises("increments[2] must be a number", z.incr_many, z, {"a", "b"}, {1, "1"})
    raises("increments[2]: ", z.incr_many, z, {"a", "b"}, {1, 0 / 0})
    raises("increments[3]: ", z.incr_many, z, {"a", "b", "a"}, {math.huge, 1, -math.huge})
    raises("the increment must be a number", z.incr_many, z, {"a"}, "1")
    raises("no option 'a'", z.incr_many, z, {"a"}, {a = 1})
    raises("no option 'gt'", z.incr_many, z, {"a"}, 1, {gt = true})
    raises("ttl = seconds", z.incr_many, z, {"a"}, 1, {ttl = 1})
    assert_unchanged()
  end)

  it("never stores a sum that this Lua cannot read", function()
    local counts = zset.new {scores = "integer"}
    counts:add_many({"a", "b"}, {2 ^ 53 - 2, 2 ^ 53 - 2})
    counts:incr_many {"a", "b", "b"}
    local ok, message = pcall(counts.incr_many, counts, {"c", "a", "a"})
    if rawget(math, "type") then
      assert.equal("9007199254740993", tostring(counts:score("a")))
    else
      assert(not ok and message:find("members[3]: this Lua has no integers", 1, true), message)
      assert.same({2 ^ 53 - 1, 2 ^ 53, false}, counts:scores {"a", "b", "c"})
    end
  end)
end)

describe("geo_add_many", function()
  it("stores Redis's scores, and obeys its options", function()
    local places = zset.new {ttl = 100, clock = function() return 0 end}
    local lons, lats = {13.361389, 15.087269}, {38.115556, 37.502669}
    assert.same({2, 0}, {places:geo_add_many({"Palermo", "Catania"}, lons, lats, {ttl = 5})})
    assert.same({3479099956230698, 3479447370796909}, places:scores {"Palermo", "Catania"})
    assert.equal(5, places:get_ttl("Catania"))
    assert.same({0, 1}, {places:geo_add_many({"Catania", "Rome"}, lons, lats, {xx = true})})
    assert.same({1, 0}, {places:geo_add_many({"Rome", "Catania"}, lons, lats, {nx = true})})
  end)

  it("names a bad element, and changes nothing", function()
    raises("members and lats differ", z.geo_add_many, z, {"x"}, {1}, {})
    raises("lons must be a table", z.geo_add_many, z, {"x"}, 1, 1)
    raises("lats[2] must be a number", z.geo_add_many, z, {"x", "y"}, {1, 1}, {1, "1"})
    raises("lons[2], lats[2]: ", z.geo_add_many, z, {"x", "y"}, {1, 1}, {1, 90})
    raises("no option 'gt'", z.geo_add_many, z, {"x"}, {1}, {1}, {gt = true})
    assert_unchanged()
  end)
end)

it("remove_many and ranks name a bad element, and change nothing", function()
  raises("members[2]", z.remove_many, z, {"a", 7})
  raises("members must be a table", z.remove_many, z, "a")
  raises("no holes", z.remove_many, z, {"a", [3] = "c"})
  raises("parentheses", function() z:remove_many(z:range()) end)
  raises("members[300]", z.ranks, z, repeated(300, function(i) return i < 300 and "a" end))
  raises("dense", z.ranks, z, {}, {dense = true, shared = true})
  assert_unchanged()
  assert.same({3, false, 2}, z:ranks({"d", "?", "c"}, {dense = true}))
  assert.equal(2, z:remove_many(z:members(1, 2)))
end)
