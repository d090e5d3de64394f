-- Durable sets on a full disk, a failing disk, without memory, and in a process that is killed.
local child = require "support.child"
local compile = require "support.compile"
local fixture = require "support.fixture"
local isolated = require "support.isolated"
local tablex = require "pl.tablex"
local temporary_path = require "support.temporary_path"
local zset = require "zset"

local LAYOUTS = {"full listpack", "skiplist of records", "listpack of fields"}

-- The names of the fixture's calls that change a set of that layout, and of those that do not.
local function writes_and_reads(layout, path)
  local writes, reads = {}, {}
  for name, call in tablex.sort(fixture.on_set) do
    if tablex.find(fixture.layouts_for(name), layout) and not name:find("save") then
      local f = fixture.new(layout, path)
      local before = fixture.show(f.z)
      call(f)
      table.insert(fixture.show(f.z) == before and reads or writes, name)
    end
  end
  assert(#writes >= 13 and #reads >= 13)
  return writes, reads
end

for _, layout in ipairs(LAYOUTS) do
  describe("a durable " .. layout, function()
    it("on a full disk serves reads, and each write raises and changes nothing", function()
      local path = temporary_path()
      local writes, reads = writes_and_reads(layout, path)
      isolated(function(file, kind, write_names, read_names)
        local disk, fixtures = require "disk", require "support.fixture"
        local raises, show = require "support.raises", fixtures.show
        local f, model = fixtures.durable(kind, file), fixtures.new(kind)
        disk.set_full(true)
        for name in write_names:gmatch("%S+") do
          raises(file .. ": File too large", fixtures.calls[name], f)
          assert(show(f.z) == show(model.z), name)
        end
        for name in read_names:gmatch("%S+") do
          local call = fixtures.calls[name]
          assert(name == "path" or name == "sync" or show(call(f)) == show(call(model)), name)
        end

        disk.set_full(false)
        assert(show(f.z:pop_min()) == show(model.z:pop_min()))
        f.z:close()
        assert(show(fixtures.load(f)) == show(model.z))
      end, path, layout, table.concat(writes, " "), table.concat(reads, " "))
    end)

    it("logs each write once, and agrees with its file, whichever allocation fails", function()
      local path = temporary_path()
      isolated(function(file, kind, write_names)
        local heap, fixtures = require "heap", require "support.fixture"
        local show = fixtures.show
        if warn then warn("@off") end -- Lua warns of each finalizer that it has no memory to call
        for name in write_names:gmatch("%S+") do
          local call, model = fixtures.calls[name], fixtures.new(kind)
          local expected = show({pcall(call, model)}, model.z)
          for _, keeps_failing in ipairs {false, true} do
            for allocation = 1, math.huge do
              local f = fixtures.durable(kind, file)
              local function stop_failing(...) return heap.stop_failing(), {...} end
              local failed, results = stop_failing(pcall(function()
                heap.fail(allocation, keeps_failing)
                return call(f)
              end))
              local place = ("%s, allocation %d"):format(name, allocation)
              assert(results[1] and show(results, f.z) == expected or results[2]:find("memory"),
                place)
              assert(show(fixtures.load(f)) == show(f.z), place)
              f.z:close()
              if not failed then break end
            end
          end
        end
      end, path, layout, table.concat(writes_and_reads(layout, path), " "))
    end)
  end)
end

it("a durable batch that runs out of memory never logs a second part", function()
  isolated(function(path)
    local heap, module = require "heap", require "zset"
    local members, numbers = {}, {}
    for i = 1, 200 do members[i], numbers[i] = ("%03d"):format(i):rep(40), i / 4 end

    -- Each record has a header, so a batch in two parts makes a longer file.
    local function run(call, allocation)
      os.remove(path)
      local z = module.open(path, {sync = false})
      z:add("first", 0)
      local ok = pcall(function()
        heap.fail(allocation, false)
        call(z)
      end)
      local failed, size = heap.stop_failing(), #z
      assert(module.load(path) == z)
      z:close()
      local file = assert(io.open(path, "rb"))
      local bytes = file:seek("end")
      file:close()
      return bytes, ok, failed, size
    end

    for _, call in ipairs {
      function(z) z:add_many(members, numbers) end,
      function(z) z:geo_add_many(members, numbers, numbers) end,
    } do
      local whole, retried, stopped = run(call, 0), 0, 0
      for allocation = 1, math.huge do
        local bytes, ok, failed, size = run(call, allocation)
        if not failed then break end
        assert(not ok or (bytes == whole and size == 201), allocation)
        if ok then retried = retried + 1 elseif size > 1 then stopped = stopped + 1 end
      end
      assert(retried > 0 and stopped > 0)
    end
  end, temporary_path())
end)

describe("when a sync fails", function()
  local library
  setup(function() library = compile("failing_sync") end)
  teardown(function() os.remove(library) end)

  -- Returns the program's lines, with PATH for the path and EIO for that error's text.
  local function run(program)
    local path = temporary_path()
    local lines = child.run_lua([[
      local zset = require "zset"
      local function break_disk() io.open(path .. ".fail", "w"):close() end
      local function try(...) print((select(2, pcall(...)))) end
    ]] .. program, path, "LD_PRELOAD=" .. library, "FAIL_SYNC=" .. path .. ".fail")
    for i, line in ipairs(lines) do
      lines[i] = line:gsub(path:gsub("%p", "%%%0"), "PATH"):gsub("Input/output error", "EIO")
        :gsub("^Lua warning: ", ""):gsub("PATH: .+: EIO", "PATH: ...: EIO")
    end
    return lines
  end

  it("the write raises and is not repeated, and later ones raise until it is reopened", function()
    assert.same({
      "zset: PATH: EIO", "zset: PATH: ...: EIO", "zset: PATH: ...: EIO", "true", "added", "exit 0",
    }, run [[
      local z = zset.open(path)
      break_disk()
      try(z.incr, z, "a")
      os.remove(path .. ".fail")
      try(z.add, z, "b", 1)
      try(z.sync, z)
      print((z:score("a") or 1) == 1 and not z:score("b"))
      pcall(z.close, z)
      print(zset.open(path):add("b", 1))]])
  end)

  it("close raises, and closes the set all the same", function()
    assert.same({"zset: PATH: EIO", "zset (closed)", "nil", "exit 0"}, run [[
      local z = zset.open(path, {sync = false})
      z:add("a", 1)
      break_disk()
      try(z.close, z)
      print(z)
      try(z.close, z)]])
  end)

  if _VERSION >= "Lua 5.4" then
    it("<close> raises", function()
      assert.same({"true", "exit 0"}, run [[
        local _, problem = pcall(function()
          local z <close> = zset.open(path, {sync = false})
          z:add("a", 1)
          break_disk()
        end)
        print(problem:find(path .. ": Input/output error", 1, true) ~= nil)]])
    end)
  end

  it("the collector and lua_close warn, and do not raise", function()
    local warning = "zset: could not close PATH: EIO"
    assert.same({warning, "collected", warning, "exit 0"}, run [[
      coroutine.wrap(function() zset.open(path, {sync = false}):add("a", 1) end)()
      break_disk()
      collectgarbage()
      collectgarbage()
      print("collected")
      os.remove(path .. ".fail")
      kept = zset.open(path, {sync = false})
      kept:add("b", 1)
      break_disk()]])
  end)
end)

describe("after kill -9", function()
  -- Each batch sets three scores to its number. The payloads make the file due for compaction.
  local WRITER = [[
    local z = require("zset").open(path, {sync = %s, payloads = "bytes"})
    local payloads = {("x"):rep(20000), false, false}
    for n = (z:score("a") or 0) + 1, math.huge do
      z:add_many({"a", "b", "c"}, {n, n, n}, {payloads = payloads})
      print(n)
    end]]

  for _, sync in ipairs {true, false} do
    it(("a file has each batch that returned, whole (sync = %s)"):format(sync), function()
      local path = temporary_path()
      for _, batches in ipairs {1, 40, 60, 130} do
        local lines, kill = child.start_lua(WRITER:format(sync), path)
        local last
        for _ = 1, batches do last = assert(tonumber(lines())) end
        kill("KILL")
        for line in lines do
          last = tonumber(line) or assert(line == "exit 137", line) and last
        end
        local z = zset.load(path)
        local n = z:score("a")
        assert(n == last or n == last + 1)
        assert.same({{"a", "b", "c"}, {n, n, n}}, {z:range()})
      end
    end)
  end

  it("a file that is saved all the time holds a whole save, no older than the last done", function()
    local path = temporary_path()
    local lines, kill = child.start_lua([[
      local z, job, saving = require("zset").new {members = "integer"}
      for n = 1, math.huge do
        for i = 1, 2000 do z:add(i, n) end
        if job and job:done() then job = print(saving) end
        if not job then job, saving = z:begin_save(path), n end
      end]], path)
    local last
    for _ = 1, 5 do last = assert(tonumber(lines())) end
    kill("KILL")
    for line in lines do last = tonumber(line) or last end
    local z = zset.load(path)
    local _, n = z:at(1)
    assert(n >= last and z:count_by_score(n, n) == 2000)
  end)
end)
