-- An error names the value at fault and the remedy, in Lua's words.
local raises = require "support.raises"
local zset = require "zset"

local names, ids, closed
before_each(function()
  names, ids, closed = zset.new(), zset.new {members = "integer", scores = "integer"}, zset.new()
  closed:close()
end)

describe("an error in an array names the element:", function()
  it("of a batch", function()
    local members, scores = {}, {}
    for i = 1, 100000 do members[i], scores[i] = i, i end
    for value, words in pairs {
      ["7"] = "scores[76543] must be a number, not string",
      [0.5] = "scores[76543]: an integer set takes whole numbers",
      [2 ^ 63] = "scores[76543]: integer overflow",
    } do
      scores[76543] = value
      raises(words, ids.add_many, ids, members, scores)
    end
    scores[76543] = 0 / 0
    raises("scores[76543]: a score, bound", ids.add_many, ids, members, scores)
    if not math.type then
      raises("scores[2]: this Lua has no integers", ids.add_many, ids, {1, 2}, {1, 2 ^ 60})
    end
    assert.equal(0, #ids)
  end)

  it("of members", function()
    raises("members[2]: the member's kind", names.add_many, names, {"a", 2}, {1, 2})
    raises("members[3]: the member's kind", names.scores, names, {"a", "b", true})
    raises("members[1]: the member's kind", ids.subset, ids, {1.5})
    raises("members[2]: integer overflow", ids.scores, ids, {1, 2 ^ 63})
    raises("members[2] is nil", names.scores, names, {"a", [3] = "c"})
    raises("differ in length: 2 and 1", names.add_many, names, {"a", "b"}, {1})
  end)

  it("of sets and weights", function()
    for _, name in ipairs {"union", "intersection", "difference", "intersection_size"} do
      local call = zset[name]
      raises("sets[2]: expected a set, not string", call, {names, "ids"})
      raises("sets[2]: attempt to use a closed set", call, {names, closed})
      raises("sets[3]: the input sets differ", call, {names, names, ids})
    end
    for _, z in ipairs {names, ids} do
      raises("weights[2] must be a number", zset.union, {z, z}, {weights = {1, "2"}})
      raises("weights[2]: a score, bound", zset.union, {z, z}, {weights = {1, 0 / 0}})
    end
    raises("weights[1]: an integer set", zset.union, {ids}, {weights = {0.5}})
  end)

  it("of a polygon", function()
    local function search(corner) names:geo_search {polygon = {{0, 0}, {1, 1}, corner}} end
    raises("polygon[3] must be a table", search, 7)
    raises("polygon[3]: a corner must be {lon, lat}", search, {1, "2"})
    raises("polygon[3]: a corner must be {lon, lat}", search, {1, 2, 3})
    raises("polygon[3]: coordinates out of range", search, {1, 89})
  end)

  it("unless no element is the cause", function()
    raises("zset: flags clash", names.add_many, names, {"a"}, {0 / 0}, {nx = true, xx = true})
    ids:add(1, 2 ^ 52)
    raises("zset: integer overflow", zset.union, {ids, ids}, {weights = {1024, 1024}})
  end)
end)

describe("an error names the remedy for", function()
  it("the wrong kind of member", function()
    raises('use tostring, or make the set with members = "integer"', names.add, names, 7, 1)
    raises('use tonumber, or make the set with members = "string"', ids.rank, ids, "7")
    raises("integer members have no prefix: use min and max", ids.range_by_lex, ids, {prefix = 1})
  end)

  it("the wrong kind of score", function()
    raises('make the set with scores = "float"', ids.add, ids, 1, 0.5)
    names:add("a", 2 ^ 53)
    raises(': make the set with scores = "integer"', names.incr, names, "a", 1)
  end)

  it("a lex range by arrival, and a cursor for the other direction", function()
    local z = zset.new {ties = "arrival"}
    z:add_many({"a", "b"}, {1, 1})
    raises('ties = "member"', z.count_by_lex, z)
    raises("same reverse option", z.page, z, 1, {after = select(3, z:page(1)), reverse = true})
  end)
end)

it("an error names the argument where a call has several of a kind", function()
  raises("the centre: member not found", names.geo_search, names, {member = "a", radius = 1})
  raises("seed: integer overflow", names.sample, names, 1, {seed = 2 ^ 63})
end)
