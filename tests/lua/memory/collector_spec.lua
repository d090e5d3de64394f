-- Leaks, and what the collector does about the memory of sets.
local isolated = require "support.isolated"

local MODES = _VERSION >= "Lua 5.4" and {"incremental", "generational"} or {"incremental"}

describe("memory does not grow", function()
  it("over a million calls of every kind", function()
    isolated(function()
      local fixture = require "support.fixture"
      local f, calls = fixture.new("skiplist"), {}
      local members, scores = f.z:range()
      for name, call in pairs(fixture.calls) do
        if name ~= "save" and name ~= "load" and name ~= "close" then calls[#calls + 1] = call end
      end
      require("support.assert_no_growth")(350000, function(i)
        calls[i % #calls + 1](f)
        f.z:remove_range(1, -1)
        f.z:add_many(members, scores)
      end)
    end)
  end)

  it("over calls that raise part-way", function()
    isolated(function()
      local zset = require "zset"
      local z, whole = require("support.fixture").new("skiplist").z, zset.new {scores = "integer"}
      whole:add("a", 2 ^ 52)
      local damaged = z:serialize():sub(1, -2) .. "?"
      local mistakes = {
        function() z:add_many({"a", "b"}, {1, 0 / 0}) end,
        function() z:add_many({"a", "b"}, {1, "2"}) end,
        function() z:scores {"a", 2} end,
        function() z:subset {"a", 2} end,
        function() z:geo_search {polygon = {{0, 0}, {1, 1}, {1}}} end,
        function() z:geo_search {member = "absent", radius = 1} end,
        function() z:page(1, {after = "nonsense"}) end,
        function() zset.union {z, "z"} end,
        function() zset.union({whole, whole}, {weights = {1024, 1024}}) end,
        function() zset.deserialize(damaged) end,
      }
      require("support.assert_no_growth")(100000, function(i)
        assert(not pcall(mistakes[i % #mistakes + 1]))
      end)
    end)
  end)
end)

describe("the collector", function()
  local function drop_sets(mode, maker)
    local heap, zset = require "heap", require "zset"
    local members, scores = {}, {}
    for i = 1, 16 do members[i], scores[i] = string.char(i):rep(65536), i end
    local original = zset.new()
    original:add_many(members, scores)
    local snapshot = original:serialize()
    local function fill(method, ...)
      local z = zset.new()
      for _, member in ipairs(members) do z[method](z, member, ...) end
    end
    local make = ({
      add = function() fill("add", 1) end,
      incr = function() fill("incr", 1) end,
      geo_add = function() fill("geo_add", 1, 1) end,
      add_many = function() zset.new():add_many(members, scores) end,
      copy = function() original:copy() end,
      subset = function() original:subset(members) end,
      union = function() zset.union {original} end,
      deserialize = function() zset.deserialize(snapshot) end,
    })[maker]

    if _VERSION >= "Lua 5.4" then collectgarbage(mode) end
    for _ = 1, 200 do make() end -- a MiB each
    local _, peak = heap.used()
    assert(peak < 32 * 2 ^ 20, peak)
  end

  for _, mode in ipairs(MODES) do
    for maker in ("add incr geo_add add_many copy subset union deserialize"):gmatch("%S+") do
      it(("keeps up with large sets that %s made (%s)"):format(maker, mode), function()
        isolated(drop_sets, mode, maker)
      end)
    end
  end

  it("stays stopped", function()
    isolated(function()
      local z, has_run = require("zset").new(), false
      z:add(("x"):rep(2 ^ 20), 1)
      collectgarbage("stop")
      require("support.finalizers").drop(function() has_run = true end)
      for _ = 1, 50 do z:copy() end
      assert(not has_run and not collectgarbage("isrunning"))
    end)
  end)

  it("is not run for one set that grows", function()
    isolated(function()
      local z, has_run = require("zset").new {members = "integer"}, false
      local function grow()
        for i = 1, 1e6 do z:add(i, i) end
      end
      collectgarbage()
      require("support.finalizers").drop(function() has_run = true end)
      grow()
      assert(not has_run and z:memory_usage() > 16 * 2 ^ 20)
    end)
  end)

  it("is not needed after close, which frees what memory_usage says", function()
    isolated(function()
      local heap, z = require "heap", require("zset").new()
      for i = 1, 10000 do z:add("m" .. i, i) end
      collectgarbage("stop")
      local usage, before = z:memory_usage(), heap.used()
      z:close()
      assert(before - heap.used() == usage)
    end)
  end)
end)
