-- Sets take their memory from the host's allocator, and an error is a longjmp past any C cleanup.
local each_call = require "support.each_call"
local isolated = require "support.isolated"

describe("each allocation fails in turn: the right result, or an error and no change", function()
  each_call(function(name, layout, path)
    local heap, fixture = require "heap", require "support.fixture"
    if warn then warn("@off") end -- Lua warns of each finalizer that it has no memory to call
    local call, is_loop = fixture.calls[name], name == "iter" or name == "__pairs"
    -- LuaJIT understates the size of a closure that it could not finish, when it frees that.
    if jit and is_loop then heap.allow_leak(256) end
    local model = fixture.new(layout, path)
    local before = fixture.show(model.z)
    local expected = fixture.show({pcall(call, model)}, model.z)

    -- Only these two may be left part applied.
    local allowed = {[before] = true}
    if name == "add_many" or name == "geo_add_many" then
      local part = fixture.new(layout, path)
      for i, member in ipairs(part.names) do
        local payload = part.payloads and part.payloads[i] or nil
        if name == "add_many" then
          part.z:add(member, part.scores[i], {payload = payload, ttl = part.ttl})
        else
          part.z:geo_add(member, i, i, {ttl = part.ttl})
        end
        allowed[fixture.show(part.z)] = true
      end
    end

    local function stop_failing(...)
      return heap.stop_failing(), {...}
    end

    for _, keeps_failing in ipairs {false, true} do
      for allocation = 1, math.huge do
        local f = fixture.new(layout, path)
        local place = ("allocation %d of a %s: "):format(allocation, layout)
        collectgarbage()
        local failed, results = stop_failing(pcall(function()
          heap.fail(allocation, keeps_failing)
          return call(f)
        end))
        assert(f.reads <= 1 or is_loop, place .. "two readings")
        if results[1] then
          assert(fixture.show(results, f.z) == expected, place .. "a wrong result")
        else
          assert(failed and results[2]:find("memory"), place .. results[2])
          -- LuaJIT does not try its own allocations again.
          assert(keeps_failing or _VERSION == "Lua 5.1", place .. "not tried again")
          assert(allowed[fixture.show(f.z)], place .. "the set changed")
        end
        if not failed then break end
      end
    end
  end)
end)

describe("with no memory left", function()
  it("a set that cannot grow says so, and removal still works", function()
    isolated(function()
      local heap, z = require "heap", require("zset").new {members = "integer"}
      for i = 1, 5000 do z:add(i, i) end
      local ok, message = pcall(function()
        heap.fail(1, true)
        for i = 5001, 1e6 do z:add(i, i) end
      end)
      for i = 1, 1000 do z:remove(i) end
      z:pop_min()
      z:remove_range(1, 999)
      z:remove_by_score(4001, math.huge)
      heap.stop_failing()
      assert(not ok and message:find("memory"), message)
      assert(#z == 2000 and z:at(1) == 2001 and z:check())
    end)
  end)

  it("require fails cleanly, and works afterwards", function()
    isolated(function()
      local heap = require "heap"
      local open = assert((package.searchers or package.loaders)[3]("zset"))
      for allocation = 1, math.huge do
        local ok, zset = pcall(function()
          heap.fail(allocation, true)
          return open()
        end)
        heap.stop_failing()
        if ok then return assert(allocation > 1 and zset.new():add("a", 1) == "added") end
      end
    end)
  end)
end)
