-- A set as a Lua value: its metamethods, its iterators and its end.
local raises = require "support.raises"
local fixture = require "support.fixture"
local zset = require "zset"

local function set_of(members, scores, options)
  local z = zset.new(options)
  z:add_many(members, scores)
  return z
end

describe("metamethods", function()
  local z
  before_each(function() z = set_of({"b", "a", "c"}, {2, 1, 3}, {descending = true}) end)

  it("# and tostring show the size", function()
    assert.equal(3, #z)
    assert.matches("^zset %(3 members%): 0x%x+$", tostring(z))
    assert.matches("^zset %(1 member%)", tostring(z:subset {"a"}))
  end)

  it("== compares entries, whatever the order and options", function()
    assert.is_true(z == set_of({"a", "b", "c"}, {1, 2, 3}, {scores = "integer"}))
    assert.is_false(z == set_of({"a", "b", "c"}, {1, 2, 4}))
    assert.is_false(z == set_of({"a", "b"}, {1, 2}))
    assert.is_false(z == io.stdout)
    assert.is_false(io.stdout == z)
  end)

  it("indexing finds methods, never members", function()
    assert.equal("added", z:add("add", 5))
    assert.is_function(z.add)
    assert.is_nil(z.a)
    assert.is_nil(z[1])
    assert.is_nil(z.__gc)
  end)

  it("assigning a field points to add", function()
    raises("set:add(", function() z.tom = 90 end)
    assert.equal(3, #z)
  end)

  if _VERSION >= "Lua 5.4" then
    it("pairs goes in order", function()
      local seen = {}
      for member, score in pairs(z) do seen[#seen + 1] = member .. score end
      assert.same({"c3", "b2", "a1"}, seen)
    end)

    it("<close> closes, also on an error or after close", function()
      raises("stop", assert(load "local z <close> = ...; error 'stop'"), z)
      assert.equal("zset (closed)", tostring(z))
      assert(load "local z <close> = ...; z:close()")(zset.new())
    end)
  end
end)

describe("an iterator", function()
  local z
  before_each(function()
    z = zset.new {members = "integer"}
    for i = 1, 200 do z:add(i, -i) end
  end)

  it("returns ranks in the direction asked", function()
    local count = 0
    for rank, member, score in z:iter(3, -3, {reverse = true}) do
      count = count + 1
      assert.same({count + 2, count + 2, -count - 2}, {rank, member, score})
    end
    assert.equal(196, count)
  end)

  it("raises once its set has changed, or closed", function()
    raises("changed", function() for _, member in z:iter() do z:remove(member) end end)
    assert.equal(199, #z)
    raises("closed set", function() for _ in z:iter() do z:close() end end)
  end)

  it("goes on after a write that changes nothing", function()
    local last
    for rank, member, score in z:iter() do
      z:add(member, score)
      z:remove(0)
      last = rank
    end
    assert.equal(200, last)
  end)

  it("keeps its set alive, and stays finished", function()
    local step = z:copy():iter(1, 1)
    collectgarbage()
    collectgarbage()
    assert.same({1, 200, -200}, {step()})
    assert.is_nil(step())
    assert.is_nil(step())
  end)
end)

describe("a closed set", function()
  it("raises on every call but close", function()
    local f = fixture.new("skiplist")
    f.z:close()
    for _, call in pairs(fixture.on_set) do raises("closed set", call, f) end
    f.z:close()
    assert.equal("zset (closed)", tostring(f.z))
  end)
end)

describe("a value that is no set", function()
  it("raises in every method", function()
    for _, method in pairs(getmetatable(zset.new()).__index) do
      raises("call a method with ':'", method)
      for _, value in ipairs {"tom", 1, {}, io.stdout} do
        raises("expected a set", method, value)
      end
    end
    raises("expected a set", zset.union, {zset.new(), io.stdout})
  end)
end)

describe("the module", function()
  it("can be loaded again, and its older sets still work", function()
    local old = set_of({"a"}, {1})
    package.loaded.zset = nil
    local again = require "zset"
    package.loaded.zset = zset
    assert.is_true(again.union {old, again.new()} == old)
  end)

  it("works from a coroutine that has since died", function()
    local z = coroutine.wrap(set_of)({"a"}, {1})
    collectgarbage()
    assert.equal("added", z:add(("b"):rep(100), 2))
  end)
end)
