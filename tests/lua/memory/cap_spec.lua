-- A host's limit on memory covers sets, and dropped sets never make a call fail.
local isolated = require "support.isolated"

describe("with a cap of 8 MiB and 0.5 MiB live, a loop that drops sets can go on with", function()
  local function drop_sets(name, collector, path)
    local heap, zset = require "heap", require "zset"
    local members, scores = {}, {}
    for i = 1, 500 do members[i], scores[i] = i .. ("x"):rep(1000), i end
    local z = zset.new()
    z:add_many(members, scores)
    z:save(path)
    local snapshot = z:serialize()
    local function fill(method, ...)
      local new = zset.new()
      for _, member in ipairs(members) do assert(new[method](new, member, ...) ~= false) end
      return new
    end
    local function after_copy(call)
      return function() return z:copy() and call() end
    end

    -- Each returns something of 500 members.
    local call = ({
      add = function() return fill("add", 1) end,
      incr = function() return fill("incr", 1) end,
      geo_add = function() return fill("geo_add", 1, 1) end,
      add_many = function()
        local new = zset.new()
        new:add(members[1], 0)
        local added, updated = new:add_many(members, scores)
        return added == 499 and updated == 1 and new
      end,
      copy = function() return z:copy() end,
      subset = function() return z:subset(members) end,
      union = function() return zset.union {z, z} end,
      intersection = function() return zset.intersection {z, z} end,
      difference = function() return zset.difference {z} end,
      deserialize = function() return zset.deserialize(snapshot) end,
      load = function() return zset.load(path) end,
      range = after_copy(function() return z:range() end),
      sample = after_copy(function() return z:sample(500) end),
      serialize = after_copy(function() return z:serialize() == snapshot and z end),
    })[name]

    heap.cap(8 * 2 ^ 20)
    if collector == "stopped" then collectgarbage("stop") end
    for _ = 1, 60 do assert(#call() == 500) end
    assert(collectgarbage("isrunning") == (collector == "running"))
  end

  for name in ([[add incr geo_add add_many copy subset union intersection difference deserialize
      load range sample serialize]]):gmatch("%S+") do
    it(name, function()
      local path = os.tmpname()
      finally(function() os.remove(path) end)
      isolated(drop_sets, name, "running", path)
      isolated(drop_sets, name, "stopped", path)
    end)
  end

  it("small allocations of its own, whatever is left when the cap is reached", function()
    isolated(function()
      local heap, z = require "heap", require("zset").new()
      z:add(("x"):rep(20000), 1)
      local live = ("x"):rep(2 ^ 19)
      for spare = 0, 20000, 1000 do
        heap.cap(8 * 2 ^ 20 + spare)
        collectgarbage()
        for _ = 1, 500 do
          z:copy()
          live:sub(1, 1500)
        end
      end
    end)
  end)
end)

it("a cap that is set after require binds every set, until it is lifted", function()
  isolated(function()
    local heap, zset, raises = require "heap", require "zset", require "support.raises"
    local old, member = zset.new(), ("x"):rep(2 ^ 20)
    old:add(member, 1)
    collectgarbage()
    local cap = heap.used() + 2 ^ 19
    heap.cap(cap)
    local new, also_old = zset.new(), zset.difference {old, old}
    raises("not enough memory", new.add, new, member, 1)
    raises("not enough memory", also_old.add, also_old, member, 1)
    raises("not enough memory", old.copy, old)
    heap.cap(nil)
    assert(new:add(member, 1) == "added" and heap.used() > cap)
  end)
end)

it("an error after the second try names the caller's line, once", function()
  isolated(function()
    local heap, z, member = require "heap", require("zset").new(), ("x"):rep(2 ^ 20)
    collectgarbage()
    heap.cap(heap.used() + 2 ^ 19)
    local _, message = pcall(function() z:add(member, 1) end)
    assert(message:match("^[^:]*cap_spec.lua:%d+: zset: not enough memory$"), message)
  end)
end)

it("live sets at the cap do not cause a collection on every read", function()
  isolated(function()
    local heap, z = require "heap", require("zset").new()
    z:add("a", 1)
    collectgarbage()
    collectgarbage()
    heap.cap(heap.used() + 12000)
    local cycles = require("support.finalizers").count_cycles(function()
      for _ = 1, 1e5 do z:at(1) end
    end)
    assert(cycles <= 2, cycles)
  end)
end)

it("a batch that runs out of memory part-way applies each entry once", function()
  isolated(function()
    local heap, zset = require "heap", require "zset"
    local show = require("support.fixture").show

    -- Applying an entry twice would change the counts, and the order of arrival.
    local members, scores = {}, {}
    for i = 1, 300 do
      members[i], scores[i] = ("%d"):format(i % 2 == 0 and i % 14 or i):rep(40), i % 3
    end
    local function new_set(size)
      local z = zset.new {ties = "arrival"}
      for i = 1, size do z:add(members[i], scores[i]) end
      return z
    end

    for _, size in ipairs {0, 3} do
      local model, counts = new_set(size), {added = 0, updated = 0, [false] = 0}
      for i, member in ipairs(members) do
        local outcome = model:add(member, scores[i])
        counts[outcome] = counts[outcome] + 1
      end
      local survived = 0
      for allocation = 1, math.huge do
        local z = new_set(size)
        local ok, added, updated = pcall(function()
          heap.fail(allocation, false)
          return z:add_many(members, scores)
        end)
        if not heap.stop_failing() then break end
        if ok then
          survived = survived + 1
          assert(show(added, updated, z) == show(counts.added, counts.updated, model), allocation)
        end
      end
      assert(survived > 1)
    end
  end)
end)
