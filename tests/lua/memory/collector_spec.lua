-- What the collector does about the memory of sets.
local isolated = require "support.isolated"

local MODES = _VERSION >= "Lua 5.4" and {"incremental", "generational"} or {"incremental"}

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
      an_owner_with_a_finalizer = function()
        local z = original:copy()
        require("support.finalizers").drop(function() return #z end)
      end,
    })[maker]

    if _VERSION >= "Lua 5.4" then collectgarbage(mode) end
    for _ = 1, 200 do make() end -- a MiB each
    local _, peak = heap.used()
    assert(peak < 32 * 2 ^ 20, peak)
  end

  for _, mode in ipairs(MODES) do
    for _, maker in ipairs {
      "add", "incr", "geo_add", "add_many", "copy", "subset", "union", "deserialize",
      "an_owner_with_a_finalizer",
    } do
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

  it("is not run for many sets that grow side by side", function()
    isolated(function()
      local sets, padding = {}, ("x"):rep(1000)
      local members = {}
      for i = 1, 500 do members[i] = i .. padding end
      for i = 1, 100 do sets[i] = require("zset").new() end
      local cycles = require("support.finalizers").count_cycles(function()
        for score, member in ipairs(members) do
          for _, z in ipairs(sets) do z:add(member, score) end
        end
      end)
      assert(cycles == 0 and require("heap").used() > 50e6, cycles)
    end)
  end)

  -- Waiting only for each doubling would take four: at about 10, 30, 70 and 150 MiB.
  it("is run less often while it finds nothing, and still finds what is dropped later", function()
    isolated(function()
      local heap, sets, member = require "heap", {}, ("x"):rep(2 ^ 20)
      for i = 1, 170 do sets[i] = require("zset").new() end
      local cycles = require("support.finalizers").count_cycles(function()
        for _, z in ipairs(sets) do z:add(member, 1) end
      end)
      assert(cycles <= 2, cycles)

      for i = 2, #sets do sets[i]:close() end
      for _ = 1, 100 do sets[1]:copy() end
      assert(heap.used() < 32 * 2 ^ 20, heap.used())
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
