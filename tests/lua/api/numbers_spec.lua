-- Numbers cross in both directions without passing through text, or losing a digit.
local raises = require "support.raises"
local zset = require "zset"

describe("numbers", function()
  it("keep the digits that tostring drops", function()
    local z, low, high = zset.new(), 0.3, 0.1 + 0.2
    z:add_many({"low", "high", "time"}, {low, high, 1735689600123456})
    assert.same({low, high, 1735689600123456}, (select(2, z:range())))
    assert.same({"high"}, (z:range_by_score(high, high)))
    assert.equal(1735689600123457, z:incr("time"))
    local _, _, cursor = z:page(1)
    assert.same({"high"}, (z:page(1, {after = cursor})))
  end)

  it("are never strings, nor strings numbers", function()
    local names, ids = zset.new(), zset.new {members = "integer"}
    raises("it takes strings, not number", names.add, names, 7, 1)
    raises("it takes strings, not number", names.score, names, 7)
    raises("it takes integers, not string", ids.add, ids, "7", 1)
    raises("score must be a number", names.add, names, "a", "1")
    raises("increment must be a number", names.incr, names, "a", "1")
    raises("lon must be a number", names.geo_add, names, "a", "1", 1)
  end)

  it("are members only when whole", function()
    local z = zset.new {members = "integer"}
    z:add(7.0, 1)
    assert.equal("updated", z:add(7, 2))
    assert.equal("7", tostring((z:at(1))))
    raises("it takes integers, not 7.5", z.add, z, 7.5, 1)
    raises("it takes integers", z.add, z, 0 / 0, 1)
    raises("64", z.add, z, 2 ^ 63, 1)
    assert.equal("added", z:add(-2 ^ 63, 1))
  end)

  it("print as 90 when whole, from every call", function()
    local z = zset.new()
    z:add("tom", 89.5)
    local function first_score(_, scores) return scores[1] end
    assert.equal("90 90 90 90 90 90 90", table.concat({
      z:incr("tom", 0.5), z:score("tom"), z:scores {"tom"}[1], first_score(z:range()),
      select(2, z:at(1)), select(3, z:iter()()), select(2, z:pop_min()),
    }, " "))
  end)
end)

if math.type then
  describe("with integers", function()
    it("a whole score is one up to 2^53", function()
      local z = zset.new()
      for score, kind in pairs {
        [2 ^ 53] = "integer", [-2 ^ 53] = "integer", [0.5] = "float", [1e300] = "float",
        [math.huge] = "float",
      } do
        z:add("m", score + 0.0)
        assert.same({score, kind}, {z:score("m"), math.type(z:score("m"))})
      end
      z:add("m", 2 ^ 53 + 2)
      assert.equal("float", math.type(z:score("m")))
      raises("integer", z.add, z, "m", math.tointeger(2 ^ 53) + 1)
    end)

    it("all 64 bits of a score or a member survive", function()
      local z = zset.new {scores = "integer", members = "integer"}
      local values = {math.mininteger, math.maxinteger - 1, math.maxinteger}
      z:add_many(values, values)
      assert.same({values, values}, {z:range()})
      assert.equal(1, z:count_by_score(math.maxinteger, math.huge))
    end)
  end)
else
  describe("without integers", function()
    it("a sum that no number holds raises before it is stored", function()
      local z = zset.new {scores = "integer"}
      z:add("m", 2 ^ 53)
      raises("exactly", z.incr, z, "m", 1)
      assert.equal(2 ^ 53 + 2, z:incr("m", 2))
    end)

    it("an id or a score that may have been rounded raises", function()
      local z = zset.new {scores = "integer", members = "integer"}
      raises("past 2^53", z.add, z, 76561198000000001, 1)
      raises("past 2^53", z.add, z, 1, 1700000000000000001)
      raises("past 2^53", z.incr, z, 1, -1700000000000000001)
      raises("past 2^53", z.add_many, z, {1}, {1700000000000000001})
      assert.equal(0, #z)
    end)

    it("a value that no number holds is neither rounded nor popped", function()
      local z = zset.load("tests/fixtures/format-1/integer-integer-ascending-member.zset")
      raises("exactly", z.range, z)
      raises("exactly", z.pop_max, z)
      assert.equal(8, #z)
    end)
  end)
end
