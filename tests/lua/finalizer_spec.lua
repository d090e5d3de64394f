-- A finalizer can run inside any call that allocates, and do anything to the set.
local each_call = require "support.each_call"
local isolated = require "support.isolated"

describe("a finalizer that meddles acts wholly before or wholly after", function()
  each_call(function(name, layout, path)
    local finalizers, world = require "support.finalizers", require "support.world"
    local call = world.calls[name]
    local meddlers = {
      close = function(w) w.z:close() end,
      clear = function(w) w.z:clear() end,
      shift = function(w) w.z:remove("m1") end,
      grow = function(w) w.z:geo_add(("a"):rep(2000), 13.4, 52.5) end,
      rename = function(w) w.names[1], w.names[2], w.names[3] = "m2", "m4", "m5" end,
    }

    local function outcome(w, results)
      return world.show(results[1] and results or results[2]:match("zset: .*"), w.z)
    end

    for how, meddle in pairs(meddlers) do
      local early, late = world.new(layout, path), world.new(layout, path)
      meddle(early)
      local allowed = {[outcome(early, {pcall(call, early)})] = true}
      local results = {pcall(call, late)}
      meddle(late)
      allowed[outcome(late, results)] = true
      if name == "iter" or name == "__pairs" then
        allowed[outcome(late, {false, "zset: the set changed during iteration"})] = true
      end

      for point = 1, math.huge do
        local w, passed = world.new(layout, path), 0
        results = finalizers.during(function()
          passed = passed + 1
          if passed == point then meddle(w) end
        end, call, w)
        if passed < point then break end
        local got = outcome(w, results)
        assert(allowed[got], ("%s at point %d of a %s: %s"):format(how, point, layout, got))
      end
    end
  end)
end)

describe("finalizers", function()
  it("do run inside calls in these tests, between one member and the next", function()
    isolated(function()
      local finalizers, world = require "support.finalizers", require "support.world"
      local z, inside = world.new("skiplist").z, 0
      finalizers.during(function()
        if debug.getinfo(3, "f").func == z.range then inside = inside + 1 end
      end, z.range, z)
      assert(inside >= 4, inside)
    end)
  end)

  it("that write at every chance neither starve a read nor stop the collector", function()
    isolated(function()
      local finalizers, world = require "support.finalizers", require "support.world"
      local z, writes = world.new("skiplist").z, 0
      local results = finalizers.during(function()
        writes = writes + 1
        z:add("m1", writes)
      end, function()
        local members = z:range()
        local before = writes
        for _ = 1, 10 do z:options() end
        return #members, writes > before
      end)
      assert(world.show(results) == "{true 6 true}", world.show(results))
    end)
  end)

  -- LuaJIT runs them before it copies a string. Freeing a member this long unmaps it.
  it("that close a set never leave Lua copying a member from freed memory", function()
    isolated(function()
      local finalizers, member = require "support.finalizers", ("x"):rep(2 ^ 22)
      for point = 1, 3 do
        local z, passed = require("zset").new(), 0
        z:add(member, 1)
        local results = finalizers.during(function()
          passed = passed + 1
          if passed == point then z:close() end
        end, z.pop_min, z)
        assert(results[2] == member or results[2]:find("closed set"))
      end
    end)
  end)

  it("find a set closed, and its loops too, once its own finalizer has run", function()
    isolated(function()
      local finalizers, refuses = require "support.finalizers", require "support.refuses"
      local kept = {}
      local function abandon()
        local z = require("zset").new()
        z:add("a", 1)
        local step = z:iter()
        finalizers.drop(function() kept.z, kept.step = z, step end)
      end
      abandon()
      collectgarbage()
      collectgarbage()
      refuses("closed set", kept.z.add, kept.z, "b", 2)
      refuses("closed set", kept.step)
    end)
  end)

  it("may use a set that is older than they are while the state closes", function()
    local path = os.tmpname()
    finally(function() os.remove(path) end)
    isolated(function(file)
      local z = require("zset").new()
      z:add("kept", 1)
      collectgarbage("stop")
      require("support.finalizers").drop(function() z:save(file) end)
    end, path)
    assert.equal(1, require("zset").load(path):score("kept"))
  end)
end)
