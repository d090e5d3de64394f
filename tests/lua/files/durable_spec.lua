-- zset.open, and the life of a set's file.
local dir = require "pl.dir"
local files = require "pl.file"
local fixture = require "support.fixture"
local isolated = require "support.isolated"
local raises = require "support.raises"
local temporary_path = require "support.temporary_path"
local zset = require "zset"

describe("a durable set", function()
  for _, sync in ipairs {true, false} do
    it(("keeps its entries, their arrival and its options (sync = %s)"):format(sync), function()
      local path, folder = temporary_path()
      local z = zset.open(path, {sync = sync, ties = "arrival", payloads = "string"})
      z:add("tom", 1, {payload = "Tom"})
      z:add_many({"spike", "jerry", "butch"}, {1, 1, 0})
      z:pop_min()
      assert.is_true(z:sync())
      assert.equal(z, zset.load(path))
      z:close()
      assert.same({path}, dir.getfiles(folder))

      z = zset.open(path)
      assert.same({{"tom", "spike", "jerry"}, {1, 1, 1}, {"Tom", false, false}},
        {z:range {with_payloads = true}})
      assert.equal("arrival", z:options().ties)
      z:close()
    end)
  end

  it("has a path, which a copy, a result and a loaded set lack", function()
    local path = temporary_path()
    local z = zset.open(path)
    assert.equal(path, z:path())
    for _, other in ipairs {zset.new(), z:copy(), zset.union {z}, (zset.load(path))} do
      assert.is_nil(other:path())
      assert.is_true(other:sync())
    end
    z:close()
    z:close()
    raises("closed set", z.path, z)
    raises("closed set", z.sync, z)
  end)

  it("starts from a snapshot, and is compacted by a save to its own path", function()
    local path = temporary_path()
    local plain = zset.new {members = "integer"}
    plain:add(7, 1)
    plain:save(path)
    local z = zset.open(path, {sync = false})
    for _, save in ipairs {z.save, function(...) z.begin_save(...):wait() end} do
      for _ = 1, 500 do z:incr(7) end
      local function written() return #files.read(path):gsub("%z", "") end
      local before = written()
      save(z, z:path())
      assert.is_true(written() < before / 4)
    end
    z:incr(7)
    z:close()
    assert.equal(1002, zset.load(path):score(7))
  end)

  if _VERSION >= "Lua 5.4" then
    it("is closed by <close>", function()
      local path = temporary_path()
      local z = assert(load("local z <close> = ...; z:add('a', 1); return z"))(zset.open(path))
      assert.equal("zset (closed)", tostring(z))
      assert.equal(1, #zset.load(path))
    end)
  end
end)

describe("zset.open", function()
  local OPTIONS = {
    scores = "integer", members = "integer", descending = true, ties = "arrival",
    listpack_entries = 5, listpack_value = 5, payloads = "bytes", ttl = 100, max_size = 3,
  }
  local OTHERS = {
    scores = "float", members = "string", descending = false, ties = "member",
    listpack_entries = 0, listpack_value = 64, payloads = "string",
  }

  it("takes options from the file, and names one that differs, even as the default", function()
    local path = temporary_path()
    zset.open(path, OPTIONS):close()
    local before = files.read(path)
    for name, value in pairs(OTHERS) do
      raises(path .. ": ", zset.open, path, {[name] = value})
      raises(name, zset.open, path, {[name] = value})
    end
    assert.equal(before, files.read(path))
    for name, value in pairs(OPTIONS) do
      local z = zset.open(path, {[name] = value})
      assert.same(OPTIONS, z:options())
      z:close()
    end
  end)

  it("checks directions against the file's fields", function()
    local path = temporary_path()
    zset.open(path, {scores = {"integer", "float"}, descending = {true, false}}):close()
    zset.open(path, {descending = {true, false}}):close()
    zset.open(path, {scores = {"integer", "float"}}):close()
    raises("descending", zset.open, path, {descending = {true, true}})
    raises("descending", zset.open, path, {descending = true})
    raises("descending must have 2 to 8 fields", zset.open, path, {descending = {true}})
  end)

  it("stores a new ttl and a new cap", function()
    local path = temporary_path()
    local z = zset.open(path, OPTIONS)
    z:add_many({1, 2}, {1, 2})
    z:close()
    raises("trim", zset.open, path, {max_size = 1})
    zset.open(path, {ttl = 50, max_size = math.huge}):close()
    local options = zset.load(path):options()
    assert.same({50}, {options.ttl, options.max_size})
  end)

  it("reads its clock once, expires by it, and needs it again", function()
    local path = temporary_path()
    local now, reads = 0, 0
    local function clock()
      reads = reads + 1
      return now
    end
    local z = zset.open(path, {ttl = 10, clock = clock})
    z:add("early", 1)
    z:add("late", 2, {ttl = 30})
    z:close()
    raises("the clock option must be given", zset.open, path)
    raises("broken", zset.open, path, {clock = function() error("broken") end})
    now, reads = 20, 0
    z = zset.open(path, {clock = clock, max_size = 1})
    assert.same({1, 10}, {reads, z:get_ttl("late")})
    z:close()
  end)

  it("names the path and the cause, and leaves another program's file alone", function()
    local path, folder = temporary_path()
    raises(path .. "/x: No such file or directory", zset.open, path .. "/x")
    raises(folder .. ": Is a directory", zset.open, folder)
    raises("sync must be a boolean", zset.open, path, {sync = 0})
    raises("takes no option 'fsync'", zset.open, path, {fsync = true})
    raises("takes no option 'sync'", zset.new, {sync = true})
    raises("zero byte", zset.open, path .. "\0")
    assert.same({}, dir.getfiles(folder))
    files.write(path, "name,score\ntom,90\n")
    raises(path .. ": ", zset.open, path)
    assert.equal("name,score\ntom,90\n", files.read(path))
  end)

  it("gives a file one writer", function()
    local path = temporary_path()
    local z, other = zset.open(path), zset.new()
    z:add("a", 1)
    raises("close that set first", zset.open, path)
    raises("close that set first", other.save, other, path)
    local job = other:begin_save(path)
    raises("close that set first", job.wait, job)
    z:close()
    assert.equal("{{a} {1} inf}", fixture.show((zset.load(path))))
  end)
end)

describe("a dropped durable set gives up its file", function()
  for _, to in ipairs {"open", "save"} do
    for _, how in ipairs {"alone", "with an owner that writes to it", "while it is being saved"} do
      it(("to %s, %s, with the collector stopped"):format(to, how), function()
        isolated(function(path, call, dropped)
          local module = require "zset"
          collectgarbage("stop")
          coroutine.wrap(function()
            local z = module.open(path, {sync = false})
            z:add(("x"):rep(2 ^ 19), 1)
            if dropped:find("owner") then
              require("support.finalizers").drop(function() z:add("last", 2) end)
            elseif dropped:find("saved") then
              z:begin_save(path .. ".copy")
            end
          end)()
          if call == "save" then
            assert(module.new():save(path) and #module.load(path) == 0)
          else
            assert(#module.open(path) == (dropped:find("owner") and 2 or 1))
          end
          assert(not dropped:find("saved") or #module.load(path .. ".copy") == 1)
        end, temporary_path(), to, how)
      end)
    end
  end

  it("at lua_close, after a finalizer's last write", function()
    local path = temporary_path()
    isolated(function(file)
      local z
      local open = require("zset").open
      package.loaded.owner = require("support.finalizers").new(function() z:add("last", 1) end)
      z = open(file, {sync = false})
    end, path)
    local z = zset.open(path)
    assert.equal(1, z:score("last"))
    z:close()
  end)
end)
