-- z:begin_save, and what becomes of a save whose job, set or Lua state goes first.
local child = require "support.child"
local files = require "pl.file"
local isolated = require "support.isolated"
local raises = require "support.raises"
local temporary_path = require "support.temporary_path"
local zset = require "zset"

local SIZE = 20000

local function new_board()
  local z = zset.new {members = "integer"}
  for i = 1, SIZE do z:add(i, i) end
  return z
end

describe("a save job", function()
  for name, change in pairs {
    written = function(z) for i = 1, SIZE, 2 do z:add(i, -i) end end,
    trimmed = function(z) z:trim(1) end,
    cleared = function(z) z:clear() end,
    closed = function(z) z:close() end,
  } do
    it("saves the set as it was, though that is then " .. name, function()
      local path, z = temporary_path(), new_board()
      local job = z:begin_save(path)
      change(z)
      assert.same({true, true, true}, {job:wait(), job:done(), job:wait()})
      assert.equal(new_board(), zset.load(path))
    end)
  end

  it("gives way to a later save of its set, and disturbs no loop", function()
    local path, z, jobs = temporary_path(), new_board(), {}
    for rank in z:iter(1, 3) do jobs[rank] = z:begin_save(path) end
    z:add(0, 0)
    z:begin_save(path):wait()
    for _, job in ipairs(jobs) do assert.is_true(job:done()) end
    assert.equal(SIZE + 1, #zset.load(path))
  end)

  it("leaves out members that have expired", function()
    local path, now = temporary_path(), 0
    local z = zset.new {ttl = 5, clock = function() return now end}
    z:add("a", 1)
    now = 5
    z:begin_save(path):wait()
    assert.equal(0, #zset.load(path, {clock = function() return 0 end}))
  end)

  it("raises its failure each time, with the path", function()
    local path = temporary_path() .. "/x"
    local job = zset.new():begin_save(path)
    for _, method in ipairs {job.wait, job.done, job.wait} do
      raises(path .. ": No such file or directory", method, job)
    end
  end)

  it("leaves the old file whole on a full disk", function()
    local path = temporary_path()
    files.write(path, "old")
    isolated(function(file)
      require("disk").set_full(true)
      local job = require("zset").new():begin_save(file)
      require("support.raises")(file .. ": File too large", job.wait, job)
    end, path)
    assert.equal("old", files.read(path))
  end)

  it("is not mistaken for a set, nor a set for it", function()
    local z = zset.new()
    local job = z:begin_save((temporary_path()))
    raises("expected a save job, not no value (call a method with ':')", job.done)
    raises("expected a save job, not userdata", job.wait, z)
    raises("expected a set, not userdata", z.close, job)
    raises("the path must be a string", z.begin_save, z)
    job:wait()
  end)
end)

describe("a dropped set whose save is running", function()
  it("is not waited for by the collector, which frees it later", function()
    isolated(function(path)
      local heap, module, member = require "heap", require "zset", ("x"):rep(2 ^ 22)
      local function save_and_drop()
        local z = module.new()
        z:add(member, 1)
        return z:begin_save(path)
      end

      -- A save may finish first by chance. But if the collector waited, every one would.
      for _ = 1, 100 do
        local job = coroutine.wrap(save_and_drop)()
        collectgarbage()
        collectgarbage()
        local held, was_running = heap.used(), not job:done()
        job:wait()
        collectgarbage()
        if was_running then return assert(held - heap.used() > 4e6 and #module.load(path) == 1) end
      end
      error("every save was done by the end of a collection")
    end, (temporary_path()))
  end)

  it("is waited for when its memory is needed", function()
    isolated(function(path)
      local heap, z = require "heap", require("zset").new()
      z:add(("x"):rep(2 ^ 20), 1)
      collectgarbage()
      heap.cap(heap.used() + 2.5 * 2 ^ 20)
      for _ = 1, 10 do z:copy():begin_save(path) end
    end, (temporary_path()))
  end)
end)

describe("in an interpreter that exits", function()
  it("saves finish, whether their jobs and sets were kept or dropped", function()
    local path = temporary_path()
    assert.same({"exit 0"}, child.run_lua([[
      z = require("zset").new()
      z:add(("x"):rep(2 ^ 22), 1)
      z:copy():begin_save(path .. 1)
      z:begin_save(path .. 2)
      collectgarbage()
      job = z:begin_save(path .. 3)
      owner = require("support.finalizers").new(function() z:begin_save(path .. 4) end)]], path))
    for i = 1, 4 do assert.equal(1, #zset.load(path .. i)) end
  end)

  it("a finalizer can wait for a job that is newer than its object", function()
    assert.same({"true", "true", "exit 0"}, child.run_lua([[
      local zset = require "zset"
      local function new_owner()
        local job
        local owner = require("support.finalizers").new(function() print(job:wait()) end)
        job = zset.new():begin_save(path)
        return owner
      end
      new_owner()
      collectgarbage()
      kept = new_owner()]], (temporary_path())))
  end)

  it("a failure is a warning, once, unless its job has raised it", function()
    local path = temporary_path()
    local lines = child.run_lua([[
      local z = require("zset").new()
      coroutine.wrap(function()
        z:begin_save(path .. "/dropped")
        local job = z:begin_save(path .. "/raised")
        assert(not pcall(job.wait, job))
      end)()
      collectgarbage()
      collectgarbage()
      print("collected")
      kept = z:begin_save(path .. "/kept")]], path)
    local warning = (_VERSION >= "Lua 5.4" and "Lua warning: " or "")
      .. "zset: could not save %s/%s: No such file or directory"
    assert.same(
      {warning:format(path, "dropped"), "collected", warning:format(path, "kept"), "exit 0"}, lines)
  end)

  -- LuaJIT has unloaded the module by then.
  if _VERSION >= "Lua 5.4" then
    it("a finalizer that runs after the module's cannot start a thread", function()
      local lines = child.run_lua([[
        local z, job
        assert(not package.loaded.zset)
        owner = setmetatable({}, {__gc = function()
          print(select(2, pcall(job.wait, job)))
          print(select(2, pcall(require("zset").open, path)))
          z = require("zset").new()
          print(select(2, pcall(z.begin_save, z, path)))
        end})
        job = require("zset").new():begin_save(path)]], (temporary_path()))
      assert.same({4, "exit 0"}, {#lines, lines[4]})
      for i = 1, 3 do assert.matches("finalized", lines[i]) end
    end)
  end
end)
