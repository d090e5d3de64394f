-- Options, ranks and arrays, which are spelled in Lua's own way.
local raises = require "support.raises"
local zset = require "zset"

local z
before_each(function()
  z = zset.new()
  z:add_many({"a", "b", "c", "d"}, {1, 2, 3, 4})
end)

describe("options", function()
  it("have defaults, and come back as they went in", function()
    assert.same({
      scores = "float", members = "string", descending = false, ties = "member",
      listpack_entries = 128, listpack_value = 64,
    }, z:options())
    local others = {
      scores = "integer", members = "bytes", descending = true, ties = "arrival",
      listpack_entries = 0, listpack_value = 0,
    }
    assert.same(others, zset.new(others):options())
  end)

  it("that a call does not take are an error", function()
    local arguments = {
      add = {"a", 1}, add_many = {{}, {}}, around = {"a", 1}, at = {1}, copy = {},
      count_by_lex = {}, count_by_score = {1, 2}, geo_add = {"a", 1, 1}, geo_distance = {"a", "b"},
      geo_hash = {"a"}, geo_position = {"a"}, geo_search = {}, incr = {"a", 1}, iter = {1, 2},
      page = {1}, pop_by_score = {1, 2}, pop_max = {}, pop_min = {}, range = {1, 2},
      range_by_lex = {}, range_by_score = {1, 2}, rank = {"a"}, remove = {"a"}, remove_by_lex = {},
      remove_by_score = {1, 2}, remove_range = {1, 2}, sample = {1}, score = {"a"}, scores = {{}},
      serialize = {}, standings = {1}, subset = {{}}, trim = {1}, geo_add_many = {{}, {}, {}},
      incr_many = {{}, 1}, members = {1, 2}, ranks = {{}}, remove_many = {{}},
    }
    for name, list in pairs(arguments) do
      list[#list + 1] = {ties = "member"}
      raises("no option 'ties'", z[name], z, (unpack or table.unpack)(list))
    end
    raises("no option 'decending'", zset.new, {decending = true})
    raises("no option 'offset'", z.pop_by_score, z, 1, 2, {offset = 1})
    raises("no option 'weights'", zset.difference, {z}, {weights = {1}})
    raises("no option 'members'", zset.deserialize, z:serialize(), {members = "bytes"})
    raises("no option 'reverse'", z.add, z, "a", 1, {reverse = false})
    assert.same({{"a", "b", "c", "d"}, {1, 2, 3, 4}}, {z:range()})
  end)

  it("can all be given at once, to the call that takes the most", function()
    local places = zset.new()
    places:geo_add("here", 1, 1)
    raises("one shape", places.geo_search, places, {
      lon = 1, lat = 1, member = "here", radius = 1, width = 1, height = 1, polygon = {},
      unit = "m", limit = 1, reverse = true,
    })
  end)

  it("must be one table of the right values", function()
    raises("options must be a table", z.add, z, "a", 1, "nx")
    raises("name must be a string", z.add, z, "a", 1, {"nx"})
    raises("nx must be a boolean", z.add, z, "a", 1, {nx = 1})
    raises("too many arguments", z.add, z, "a", 1, "b", 2)
    raises("descending must be a boolean", zset.new, {descending = "yes"})
    raises('one of "float", "integer", not "int"', zset.new, {scores = "int"})
    raises("zero byte", zset.new, {ties = "member\0"})
    raises("below 2^31", zset.new, {listpack_entries = 2 ^ 31})
    raises("limit must be a number", z.range_by_score, z, 1, 2, {limit = "1"})
    raises("limit must be a whole number", z.range_by_score, z, 1, 2, {limit = 0.5})
    raises("offset must not be negative", z.range_by_score, z, 1, 2, {offset = -1})
    raises("seed must be a whole number", z.sample, z, 1, {seed = 0 / 0})
  end)

  it("are read afresh from a table that is reused", function()
    local o = {gt = true}
    assert.is_false(z:add("a", 0, o))
    o.gt = false
    assert.equal("updated", z:add("a", 0, o))
    o.gt, o.xx = nil, true
    assert.is_false(z:add("new", 0, o))
    o.xx = "yes"
    raises("xx must be a boolean", z.add, z, "new", 0, o)
    o.xx, o.xy = true, true
    raises("no option 'xy'", z.add, z, "new", 0, o)
    o.xy, o[true] = nil, true
    raises("name must be a string, not boolean", z.add, z, "new", 0, o)
    o[true] = nil
    raises("no option 'xx'", z.rank, z, "a", o)
    raises("plain table", z.add, z, "new", 0, setmetatable(o, {__index = {}}))
  end)

  it("may be nil or false, or stand in for arguments left out", function()
    assert.equal("updated", z:add("a", 0, nil))
    assert.equal("updated", z:add("a", 1, {nx = false}))
    assert.is_nil(z:incr("a", {nx = true}))
    assert.same({"d", "c", "b", "a"}, (z:range {reverse = true}))
    assert.same({"b", "a"}, (z:range(3, {reverse = true})))
    assert.same({1, "d", 4}, {z:iter {reverse = true}()})
  end)
end)

describe("ranks", function()
  it("start at 1, include both ends, clamp and count from the end", function()
    for _, case in ipairs {
      {"abcd"}, {"bcd", 2}, {"ab", nil, 2}, {"bc", 2, 3}, {"cd", -2, -1}, {"abcd", -50, 50},
      {"", 3, 2}, {"", 5, 9}, {"", -9, -5}, {"abcd", -math.huge, math.huge}, {"d", 4.0, 2 ^ 63},
    } do
      assert.equal(case[1], table.concat((z:range(case[2], case[3]))))
    end
    assert.equal(1, z:rank("a"))
    assert.same({{"b", "c"}, {2, 3}, {2, 3}}, {z:standings(2, {offset = 1})})
  end)

  it("do not clamp in at", function()
    assert.same({"d", 4}, {z:at(-1)})
    assert.same({"a", 1}, {z:at(-1, {reverse = true})})
    for _, rank in ipairs {5, -5, 2 ^ 32 + 1, math.huge, -math.huge} do
      assert.is_nil(z:at(rank))
    end
  end)

  it("may end at 0, so that 1 to #z is all of an empty set", function()
    for _, set in ipairs {zset.new(), z} do
      local size = #set
      for _, options in ipairs {{}, {reverse = true}} do
        for _, first in ipairs {1, 2, -1, -9} do
          assert.same({{}, {}}, {set:range(first, 0, options)})
          assert.is_nil(set:iter(first, 0, options)())
          assert.equal(0, set:remove_range(first, 0, options))
        end
      end
      assert.equal(size, #set:range(1, #set))
    end
  end)

  it("never start at 0, and are never a fraction or a string", function()
    for _, method in ipairs {z.range, z.iter, z.remove_range} do
      raises("no rank 0", method, z, 0, 1)
      raises("whole number", method, z, 1.5, 2)
      raises("must be a number", method, z, "1", 2)
    end
    raises("no rank 0", z.at, z, 0)
  end)

  it("and score bounds are required where a mistake would remove too much", function()
    raises("a rank must be a number", z.remove_range, z)
    raises("a rank must be a number", z.remove_range, z, 2)
    raises("max must be a number", z.remove_by_score, z, 2)
    raises("min must be a number", z.pop_by_score, z, nil, 2)
  end)
end)

describe("arrays", function()
  it("must be whole, and of one length", function()
    raises("differ in length", z.add_many, z, {"x", "y"}, {1})
    raises("must be an array", z.add_many, z, {x = 1}, {})
    raises("not boolean", z.add_many, z, {"x", false, "z"}, {1, 2, 3})
    assert.has_error(function() z:add_many({"x", nil, "z"}, {1, 2, 3}) end)
    raises("as many weights", zset.union, {z, z}, {weights = {1}})
    assert.equal(4, #z)
  end)

  it("of scores hold false for an absent member, however long", function()
    local members, expected = {}, {}
    for i = 1, 1000 do members[i], expected[i] = i % 3 == 0 and "c" or "?", i % 3 == 0 and 3 end
    assert.same(expected, z:scores(members))
  end)
end)

it("one call's results can be another's arguments", function()
  assert.is_true(z:remove(z:at(1)))
  assert.equal("added", z:add(z:pop_max()))
  assert.same({3, 0}, {zset.new():add_many(z:range())})
end)

it("an error names the caller's line", function()
  raises("arguments_spec.lua:", function() z:add("a") end)
  raises("arguments_spec.lua:", function()
    for _, member in z:iter() do z:remove(member) end
  end)
end)

describe("a table that would be misread", function()
  it("raises if it has a hole", function()
    local sets = {z}
    sets[3] = z
    raises("no holes", zset.union, sets)
    raises("no holes", z.scores, z, {"a", [3] = "c"})
  end)

  it("raises if its contents are behind a metatable", function()
    raises("plain table", z.add, z, "a", 5, setmetatable({}, {__index = {nx = true}}))
    assert.equal(1, z:score("a"))
    local proxy = setmetatable({}, {__index = {"a"}, __len = function() return 1 end})
    raises("plain table", z.subset, z, proxy)
  end)

  it("raises if it is the last argument, and holds one of the call's options", function()
    raises("'reverse' is inside the array of members", z.ranks, z, {"a", reverse = true})
    raises("'nx' is inside the array of scores", z.add_many, z, {"a"}, {9, nx = true})
    raises("'nx' is inside the array of lats", z.geo_add_many, z, {"a"}, {9}, {9, nx = true})
    raises("'ttl' is inside the array of members", z.incr_many, z, {"a", ttl = 5})
    raises("'ttl' is inside the array of increments", z.incr_many, z, {"a"}, {9, ttl = 5})
    raises("'aggregate' is inside the array of sets", zset.union, {z, z, aggregate = "max"})
    raises("'weights' is inside the array of sets", zset.intersection, {z, weights = {2}})
    raises("'limit' is inside the array of sets", zset.intersection_size, {z, limit = 1})
    assert.equal(1, z:score("a"))

    local sets = {z, weights = {2}}
    assert.equal(2, zset.union(sets, {weights = sets.weights}):score("a"))
    assert.same({1}, z:ranks {"a", limit = 1, [0] = "b"})
  end)

  it("is not one that only has methods", function()
    assert.same({2}, z:scores(setmetatable({"b", n = 1}, {__index = table})))
  end)

  it("is the second of a call's two arrays", function()
    raises("parentheses", function() z:subset(z:range()) end)
    assert.equal(z, z:subset((z:range())))
  end)
end)
