-- Fields, payloads, the cap, totals and pages, as Lua spells them. The vectors cover the rest.
local raises = require "support.raises"
local zset = require "zset"

local WITH = {with_payloads = true}

describe("the options", function()
  it("come back as zset.new takes them, from copies and snapshots too", function()
    local options = {
      scores = {"integer", "float", "float"}, descending = {true, false, true}, members = "bytes",
      ties = "arrival", listpack_entries = 5, listpack_value = 0, payloads = "bytes", ttl = 0.5,
      clock = os.time, max_size = 2 ^ 40,
    }
    local z = zset.new(options)
    assert.same(options, z:options())
    assert.same(options, z:copy():options())
    assert.same(options, z:subset({}):options())
    assert.same(options, zset.difference({z}):options())
    assert.same(options, zset.deserialize(z:serialize(), {clock = os.time}):options())
  end)

  it("take one direction for all fields, and math.huge for no cap", function()
    local z = zset.new {scores = {"float", "float"}, descending = true, max_size = math.huge}
    assert.same({true, true}, z:options().descending)
    assert.is_nil(z:options().max_size)
  end)

  it("name what is wrong with them", function()
    local two, nine = {"float", "float"}, {}
    for i = 1, 9 do nine[i] = "float" end
    for _, case in ipairs {
      {"2 to 8 fields, not 0", {scores = {}}},
      {"2 to 8 fields, not 1", {scores = {"float"}}},
      {"2 to 8 fields, not 9", {scores = nine}},
      {'field of scores must be one of "float", "integer"', {scores = {"float", "int"}}},
      {"field of scores must be a string", {scores = {"float", 1}}},
      {"must be an array", {scores = {points = "integer"}}},
      {"each of the 2 fields", {scores = two, descending = {true}}},
      {"descending[2] must be a boolean", {scores = two, descending = {true, 0}}},
      {"descending must be a boolean", {descending = {true}}},
      {'payloads must be one of "string", "bytes"', {payloads = "json"}},
      {"payloads must be a string", {payloads = true}},
      {"ttl must be above 0", {ttl = 0}},
      {"ttl must be above 0", {ttl = -1}},
      {"ttl must be above 0", {ttl = 0 / 0}},
      {"ttl must be a number", {ttl = "60"}},
      {"clock must be a function", {ttl = 1, clock = os.time()}},
      {"max_size must be at least 1", {max_size = 0}},
      {"max_size must be at least 1", {max_size = -math.huge}},
      {"max_size must be a whole number", {max_size = 1.5}},
      {"64 bits", {max_size = 1e30}},
    } do
      raises(case[1], zset.new, case[2])
    end
  end)
end)

describe("a score of several fields", function()
  local z
  before_each(function()
    z = zset.new {scores = {"integer", "float"}, descending = {true, false}}
    z:add_many({"tom", "amy"}, {{90, 12.5}, {90, 10}})
  end)

  it("is a new array in every result", function()
    z:score("tom")[1] = 0
    assert.same({90, 12.5}, z:score("tom"))
    assert.same({{90, 10}, false}, z:scores {"amy", "zed"})
    assert.same({{"amy", "tom"}, {{90, 10}, {90, 12.5}}}, {z:range()})
    assert.same({1, "amy", {90, 10}}, {z:iter()()})
    assert.same({{0, 0}, {180, 22.5}}, {z:sum(1, 0), z:sum()})
  end)

  it("is told from the options that follow it", function()
    assert.same({91, 12.5}, z:incr("tom"))
    assert.same({92, 13}, z:incr("tom", {1, 0.5}))
    assert.is_nil(z:incr("tom", {nx = true}))
    assert.is_nil(z:incr("tom", {1, 1}, {nx = true}))
    assert.same({94, 13}, z:incr("tom", 2, {xx = true}))
  end)

  it("can be another call's argument", function()
    assert.equal("added", z:add(z:pop_max()))
    assert.is_true(z:remove(z:at(1)))
    raises("no option 'nx'", z.remove, z, "tom", {nx = true})
  end)

  it("may be cut short, to nothing, in a bound", function()
    assert.equal(2, z:count_by_score({90}, {90}))
    assert.equal(1, z:count_by_score({90, 11}, {}))
    assert.equal(0, z:count_by_score({90}, math.huge, {exclude_min = true}))
  end)

  it("that is wrong is named, and changes nothing", function()
    local before = z:serialize()
    raises("the score must be an array of 2 fields, not number", z.add, z, "a", 1)
    raises("the score must be an array of 2 fields, not no value", z.add, z, "a")
    raises("the score must be an array of 2 fields, not 3", z.add, z, "a", {1, 2, 3})
    raises("must be an array, with no holes", z.add, z, "a", {points = 1, time = 2})
    raises("the score must hold only its fields", z.add, z, "tom", {1, 2, gt = true})
    raises("the increment must hold only its fields", z.incr, z, "tom", {1, 2, nx = true})
    raises("scores[1] must hold only its fields", z.add_many, z, {"a"}, {{1, 2, xx = true}})
    raises("min must hold only its fields", z.remove_by_score, z, {1, exclude_min = true}, 99)
    raises("the increment must be a number", z.incr, zset.new(), "tom", {1, 2})
    raises("a clock is an option", zset.deserialize, before, os.time)
    raises("field 2 of the score must be a number, not string", z.add, z, "a", {1, "2"})
    raises("the increment must be an array of 2 fields, not 1", z.incr, z, "tom", {1})
    raises("scores[2] must be an array of 2", z.add_many, z, {"a", "b"}, {{1, 2}, 3})
    raises("field 1 of scores[2] must be", z.add_many, z, {"a", "b"}, {{1, 2}, {true, 2}})
    raises("scores[2]: ", z.add_many, z, {"a", "b"}, {{1, 2}, {0.5, 2}})
    raises("max must have at most 2 fields", z.remove_by_score, z, 0, {99, 1, 1})
    raises("min must be an array", z.remove_by_score, z, {points = 1}, 99)
    raises("weights[2]: ", zset.union, {z, z}, {weights = {1, 0.5}})
    assert.equal(before, z:serialize())
  end)

  it("does not suit a set of one", function()
    local plain = zset.new()
    raises("the score must be a number, not table", plain.add, plain, "a", {1})
    raises("min must be a number, not table", plain.count_by_score, plain, {1}, 2)
  end)

  if not math.type then
    it("is never rounded where Lua has no integers", function()
      local wide = zset.new {scores = {"float", "integer"}}
      raises("field 2 of the score: this Lua has no", wide.add, wide, "a", {1, 2 ^ 60})
      wide:add("a", {2 ^ 60, 2 ^ 53})
      raises("this Lua has no integers", wide.incr, wide, "a", {0, 1})
      assert.same({2 ^ 60, 2 ^ 53}, wide:score("a"))
    end)
  end
end)

describe("payloads", function()
  local z
  before_each(function()
    z = zset.new {payloads = "bytes"}
    z:add_many({"a", "b", "c"}, {1, 2, 3}, {payloads = {"\0\255", false, ""}})
  end)

  it("are one more result, with false in an array and nil alone", function()
    local members, scores, payloads = {"a", "b", "c"}, {1, 2, 3}, {"\0\255", false, ""}
    assert.same({members, scores, payloads}, {z:range(WITH)})
    assert.same({members, scores, {1, 2, 3}, payloads}, {z:standings(9, WITH)})
    assert.same({members, scores, nil, payloads}, {z:page(9, WITH)})
    assert.same({"c", 3, ""}, {z:at(3, WITH)})
    assert.equal(3, select("#", z:at(2, WITH)))
    assert.is_nil((select(3, z:at(2, WITH))))
    assert.same({1, "a", 1, "\0\255"}, {z:iter(WITH)()})
    assert.equal(2, select("#", z:range {with_payloads = false}))
  end)

  it("stay with their members in long results", function()
    local many = zset.new {payloads = "string", members = "integer"}
    for i = 1, 300 do many:add(i, i, {payload = i % 7 > 0 and ("p"):rep(i) or nil}) end
    for _, result in ipairs {{many:range(WITH)}, {many:sample(300, WITH)}} do
      assert.equal(300, #result[3])
      for i, member in ipairs(result[1]) do
        assert.equal(member % 7 > 0 and ("p"):rep(member), result[3][i])
      end
    end
  end)

  it("of the wrong kind are named, and change nothing", function()
    local before = z:serialize()
    raises("the payload must be a string, not number", z.add, z, "a", 9, {payload = 1})
    raises("the payload must be a string, not table", z.incr, z, "a", {payload = {}})
    raises("the payload must be a string", z.geo_add, z, "a", 0, 0, {payload = true})
    raises("the payload must be a string, not boolean", z.set_payload, z, "a", false)
    raises("not found", z.set_payload, z, "absent", "p")
    for words, payloads in pairs {
      ["payloads[2] must be a string or false, not number"] = {"p", 2},
      ["payloads[1] must be a string or false, not boolean"] = {true, "p"},
      ["members and payloads differ in length: 2 and 1"] = {"p"},
      ["payloads must be a table"] = "p",
    } do
      raises(words, z.add_many, z, {"a", "d"}, {8, 9}, {payloads = payloads})
    end
    raises("no option 'payload'", z.add_many, z, {"a"}, {9}, {payload = "p"})
    assert.equal(before, z:serialize())
  end)

  it("need the option, even when there is nothing to read or write", function()
    local plain = zset.new()
    for name, arguments in pairs {
      range = {WITH}, at = {1, WITH}, iter = {WITH}, pop_min = {WITH}, sample = {1, WITH},
      around = {"a", 1, WITH}, add_many = {{}, {}, {payloads = {}}}, set_payload = {"a"},
    } do
      raises('payloads = "string"', plain[name], plain, (unpack or table.unpack)(arguments))
    end
  end)
end)

it("dense ranks start at 1", function()
  local z = zset.new()
  z:add_many({"a", "b", "c", "d"}, {1, 2, 2, 3})
  assert.same({1, 2, 2, 3}, (select(3, z:standings(9, {dense = true}))))
  assert.equal(3, z:rank("d", {dense = true}))
  assert.equal(2, z:rank("b", {dense = true, reverse = true}))
end)

it("sum takes ranks as range does", function()
  local z = zset.new()
  z:add_many({"a", "b", "c"}, {1, 20, 300})
  assert.same({321, 320, 21, 0}, {z:sum(), z:sum(2), z:sum(1, -2), z:sum(1, 0)})
  assert.same({321, 21}, {z:sum {reverse = true}, z:sum(2, {reverse = true})})
  raises("no rank 0", z.sum, z, 0, 1)
  raises("max must be a number", z.sum_by_score, z, 1)
end)

it("a page lies on one side of a cursor", function()
  local z, long = zset.new(), ("b"):rep(1000)
  z:add_many({"a", long, "c"}, {1, 2, 3})
  local cursor = z:cursor(long)
  assert.same({{long}, {2}, z:cursor("a")}, {z:page(1, {before = cursor})})
  assert.same({{"c"}, {3}}, {z:page(1, {after = cursor})})
  raises("not both", z.page, z, 1, {after = cursor, before = cursor})
  raises("the cursor must be a string", z.page, z, 1, {before = 1})
end)
