-- A set stays open for as long as anything can reach it, and no longer. `isolated` also checks
-- that closing the state frees every byte.
local isolated = require "support.isolated"
local zset = require "zset"

local MODES = _VERSION >= "Lua 5.4" and {"incremental", "generational"} or {"incremental"}

for _, mode in ipairs(MODES) do
  describe(("a set (%s)"):format(mode), function()
    local path
    before_each(function() path = os.tmpname() end)
    after_each(function() os.remove(path) end)

    for _, owner_is in ipairs {"older", "newer"} do
      for _, ends in ipairs {"at lua_close", "when both are dropped"} do
        it(("is saved by its owner, which is %s, %s"):format(owner_is, ends), function()
          isolated(function(gc_mode, file, age, when)
            if _VERSION >= "Lua 5.4" then collectgarbage(gc_mode) end
            local new, finalizers = require("zset").new, require "support.finalizers"
            local function make_owner()
              local z = age == "newer" and new()
              local owner = finalizers.new(function() z:save(file) end)
              z = z or new()
              z:add("kept", 1)
              return owner
            end
            package.loaded.owner = make_owner()
            if when == "at lua_close" then return end
            package.loaded.owner = nil
            collectgarbage()
            assert(require("zset").load(file))
          end, mode, path, owner_is, ends)
          assert.equal(1, zset.load(path):score("kept"))
        end)
      end
    end

    it("can be made and used by a finalizer at lua_close", function()
      isolated(function(gc_mode, file)
        if _VERSION >= "Lua 5.4" then collectgarbage(gc_mode) end
        local new = require("zset").new
        package.loaded.owner = require("support.finalizers").new(function()
          local z = new()
          z:geo_add("here", 1, 1)
          z:subset((z:geo_search {member = "here", limit = 1})):save(file)
        end)
      end, mode, path)
      assert.same({"here"}, (zset.load(path):range()))
    end)

    it("stays open, with its iterators, when a finalizer keeps it", function()
      isolated(function(gc_mode)
        if _VERSION >= "Lua 5.4" then collectgarbage(gc_mode) end
        local kept = {}
        local function drop_set()
          local z = require("zset").new()
          z:add("a", 1)
          local step = z:iter()
          require("support.finalizers").drop(function() kept.z, kept.step = z, step end)
        end
        drop_set()
        for _ = 1, 3 do collectgarbage() end
        assert(select(2, kept.step()) == "a" and kept.z:add("b", 2) == "added")
      end, mode)
    end)

    it("is freed by the first collection after it is dropped", function()
      isolated(function(gc_mode)
        if _VERSION >= "Lua 5.4" then collectgarbage(gc_mode) end
        local heap, member = require "heap", ("x"):rep(2 ^ 20)
        for _ = 1, 5 do
          local sets = {require("zset").new()}
          sets[1]:add(member, 1)
          collectgarbage()
          local before = heap.used()
          sets[1] = nil
          collectgarbage()
          assert(before - heap.used() > 1e6)
        end
      end, mode)
    end)

    it("leaves nothing behind, however many there were at once", function()
      isolated(function(gc_mode)
        if _VERSION >= "Lua 5.4" then collectgarbage(gc_mode) end
        local heap, new = require "heap", require("zset").new
        local function make_sets(count)
          local sets = {}
          for i = 1, count do sets[i] = new() end
          return #sets
        end
        local function used_after(count)
          make_sets(count)
          collectgarbage()
          collectgarbage()
          return (heap.used())
        end
        local before = used_after(1)
        assert(used_after(50000) - before < 4096)
      end, mode)
    end)
  end)
end

-- The process's own state is the only one whose closing unloads the module.
it("an interpreter exits cleanly after a finalizer has made and searched sets", function()
  local interpreter = arg[-1]
  local program = [[
    local new = require("zset").new
    new()
    owner = dofile("tests/lua/support/finalizers.lua").new(function()
      local z = new()
      z:geo_add("here", 1, 1)
      io.write(z:geo_search {member = "here", limit = 1}[1])
    end)]]
  local output = io.popen(("%s -e '%s'; echo \" $?\""):format(interpreter, program))
  assert.equal("here 0\n", output:read("*a"))
  output:close()
end)
