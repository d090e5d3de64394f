-- A finalizer can run inside any call that allocates, and do anything to the set.
local child = require "support.child"
local each_call = require "support.each_call"
local isolated = require "support.isolated"

describe("a finalizer that changes the set acts wholly before or wholly after", function()
  each_call(function(name, layout, path)
    local finalizers, fixture = require "support.finalizers", require "support.fixture"
    local call = fixture.calls[name]
    local mutations = {
      close = function(f) f.z:close() end,
      clear = function(f) f.z:clear() end,
      shift = function(f) f.z:remove("m1") end,
      grow = function(f) f.z:add(("a"):rep(2000), f.z:score("m1") or f.score(1)) end,
      rename = function(f) f.names[1], f.names[2], f.names[3] = "m2", "m4", "m5" end,
    }
    local is_loop = name == "iter" or name == "__pairs"

    -- A loop goes on after these, and sees them part-way: iterator_spec.lua has that.
    if layout:find(" of ") and not is_loop then
      function mutations.change_payload(f) pcall(f.z.set_payload, f.z, "m4", ("q"):rep(500)) end
      function mutations.expire(f) f.z:add("m1", f.score(0), {ttl = 0}) end
    end

    local function outcome(f, results)
      return fixture.show(results[1] and results or results[2]:match("zset: .*"), f.z)
    end

    for how, mutate in pairs(mutations) do
      local early, late = fixture.new(layout, path), fixture.new(layout, path)
      mutate(early)
      local allowed = {[outcome(early, {pcall(call, early)})] = true}
      local results = {pcall(call, late)}
      mutate(late)
      allowed[outcome(late, results)] = true
      if is_loop then
        allowed[outcome(late, {false, "zset: the set changed during iteration"})] = true
      end

      for point = 1, math.huge do
        local f, passed = fixture.new(layout, path), 0
        results = finalizers.during(function()
          passed = passed + 1
          if passed == point then mutate(f) end
        end, call, f)
        if passed < point then break end
        local got = outcome(f, results)
        assert(allowed[got], ("%s at point %d of a %s: %s"):format(how, point, layout, got))
      end
    end
  end)
end)

describe("finalizers", function()
  it("do run inside calls in these tests, between one member and the next", function()
    isolated(function()
      local finalizers, fixture = require "support.finalizers", require "support.fixture"
      local z, inside = fixture.new("skiplist").z, 0
      finalizers.during(function()
        if debug.getinfo(3, "f").func == z.range then inside = inside + 1 end
      end, z.range, z)
      assert(inside >= 4, inside)
    end)
  end)

  it("that write at every chance let a read finish, and the collector run on", function()
    isolated(function()
      local finalizers, fixture = require "support.finalizers", require "support.fixture"
      local z, writes = fixture.new("skiplist").z, 0
      local results = finalizers.during(function()
        writes = writes + 1
        z:add("m1", writes)
      end, function()
        local members = z:range()
        local before = writes
        for _ = 1, 10 do z:options() end
        return #members, writes > before
      end)
      assert(fixture.show(results) == "{true 6 true}", fixture.show(results))
    end)
  end)

  it("that search for places leave a long search its own hits, as does a failure", function()
    isolated(function()
      local finalizers, heap = require "support.finalizers", require "heap"
      local z, names = require("zset").new(), {}
      for i = 1, 100 do
        names[i] = "place " .. i
        z:geo_add(names[i], i / 100, 0)
      end
      local function search(lon)
        return table.concat((z:geo_search {lon = lon, lat = 0, limit = 100}))
      end
      for point = 1, 8 do
        local passed = 0
        local results = finalizers.during(function()
          passed = passed + 1
          if passed == point then search(2) end
        end, search, 0)
        assert(results[2] == table.concat(names), results[2])
      end
      if warn then warn("@off") end -- Lua warns of each finalizer that it has no memory to call
      for allocation = 12, 1, -1 do
        local ok = pcall(function()
          heap.fail(allocation, true)
          search(0)
        end)
        assert(heap.stop_failing() ~= ok)
      end
    end)
  end)

  it("that raise in the module's own collection do not fail a call that has been made", function()
    local lines = child.run_lua([[
      local z = require("zset").new()
      z:add(("x"):rep(2 ^ 24), 1)
      local ballast = ("x"):rep(2 ^ 20) -- so that Lua starts no cycle of its own
      collectgarbage()
      require("support.finalizers").drop(function() error("from a finalizer") end)
      for _ = 1, 10 do z:copy() end -- idle sets, for which the module asks for a collection
      print("done")]], "")
    assert.matches("from a finalizer", table.concat(lines))
    assert.same({"done", "exit 0"}, {lines[#lines - 1], lines[#lines]})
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
end)
