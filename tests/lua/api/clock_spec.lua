-- A set's clock is user code.
local each_call = require "support.each_call"
local isolated = require "support.isolated"
local raises = require "support.raises"
local zset = require "zset"

describe("a call reads the clock once, first, and survives whatever that does", function()
  each_call(function(name, layout, path)
    if not layout:find(" of ") then return end
    local fixture = require "support.fixture"
    local call = fixture.calls[name]

    local function outcome(f, ok, ...)
      f.on_clock = nil
      return fixture.show(ok and {...} or (...):match("zset: .*"), f.z)
    end

    local counted = fixture.new(layout, path)
    call(counted)
    local expected = ({
      check = 0, clear = 0, close = 0, encoding = 0, memory_usage = 0, options = 0, new = 0,
      load = 0, deserialize = 0, path = 0, sync = 0,
      iter = 6, __pairs = 7, -- once to start, for each row, and to end
    })[name] or 1
    assert(counted.reads == expected, counted.reads .. " readings")
    if expected == 0 then return end

    for how, mutate in pairs {
      close = function(f) f.z:close() end,
      clear = function(f) f.z:clear() end,
      grow = function(f) f.z:add(("a"):rep(2000), f.z:score("m1")) end,
      advance = function(f) f.now = 1000 end,
      collect = function() collectgarbage() end,
      rename = function(f) f.names[1], f.names[2], f.names[3] = "m2", "m4", "m5" end,
    } do
      local early, f = fixture.new(layout, path), fixture.new(layout, path)
      mutate(early)
      function f.on_clock()
        f.on_clock = nil
        mutate(f)
        return f.now
      end
      local wanted, got = outcome(early, pcall(call, early)), outcome(f, pcall(call, f))
      -- These two have read an argument, or seen the set open, before they read the clock.
      local is_too_late = (name == "cursor" and how == "rename")
        or (name == "__tostring" and how == "close")
      assert(got == wanted or is_too_late, ("%s in a %s: %s"):format(how, layout, got))
    end

    for words, clock in pairs {
      ["stopped"] = function() error("stopped") end,
      ["must return a number, not nil"] = function() end,
      ["must return a number, not string"] = function() return "10" end,
      ["zset: the clock: "] = function() return 0 / 0 end,
      ["the clock: "] = function() return math.huge end,
      ["yield"] = function() return coroutine.yield() end,
    } do
      local f = fixture.new(layout, path)
      f.on_clock = clock
      local ok, message = coroutine.wrap(function() return pcall(call, f) end)()
      assert(ok == false and message:find(words, 1, true), message)
      f.on_clock = nil
      assert(fixture.show(f.z) == fixture.show(fixture.new(layout, path).z), words)
    end
  end)
end)

describe("a clock", function()
  local now
  local function clock() return now end
  before_each(function() now = 0 end)

  it("that calls itself through its set raises, and the set works afterwards", function()
    local z, recurses
    z = zset.new {ttl = 5, clock = function() return recurses and #z:scores {} or 0 end}
    recurses = true
    raises("keeps calling itself", z.add, z, "a", 1)
    recurses = false
    assert.equal("added", z:add("a", 1))
  end)

  it("raises its own error value", function()
    local problem = {}
    local z = zset.new {ttl = 5, clock = function() error(problem) end}
    assert.equal(problem, select(2, pcall(z.score, z, "a")))
  end)

  it("is Unix time, with fractions, by default", function()
    local z = zset.new {ttl = 1000}
    local before = os.time()
    z:add_many({"a"}, {1})
    now = before
    local left = zset.deserialize(z:serialize(), {clock = clock}):get_ttl("a")
    assert.is_true(left >= 1000 and left < 1002 + os.time() - before)
    assert.are_not.equal(math.floor(left), left)
  end)

  it("must be given to read a snapshot that had one", function()
    local z, path = zset.new {ttl = 5, clock = clock}, os.tmpname()
    z:add("a", 1)
    z:save(path)
    raises("pass the clock option", zset.deserialize, z:serialize())
    raises(path .. ": the snapshot's deadlines", zset.load, path)
    raises("clock must be a function", zset.load, path, {clock = 0})
    raises("no option 'ttl'", zset.load, path, {ttl = 1})
    now = 3
    assert.equal(2, zset.load(path, {clock = clock}):get_ttl("a"))
    os.remove(path)
  end)

  it("given to a snapshot of the system's is recorded from then on", function()
    local z = zset.deserialize(zset.new({ttl = 5}):serialize(), {clock = clock})
    raises("pass the clock option", zset.deserialize, z:serialize())
  end)

  it("is never read without a ttl", function()
    local z = zset.deserialize(zset.new({clock = error}):serialize(), {clock = error})
    assert.equal("added", z:add("a", 1))
    assert.equal(math.huge, z:get_ttl("a"))
    raises("ttl = math.huge", z.set_ttl, z, "a", 1)
    raises("ttl = math.huge", z.add_many, z, {}, {}, {ttl = 1})
  end)

  it("is not all that a ttl needs: it must be a number", function()
    local z = zset.new {ttl = 5, clock = clock}
    z:add("a", 1)
    raises("ttl must be a number, not string", z.add, z, "a", 2, {ttl = "9"})
    raises("ttl must be a number, not no value", z.set_ttl, z, "a")
    raises("ttl: ", z.add_many, z, {}, {}, {ttl = 0 / 0})
    assert.same({1, 5}, {z:score("a"), z:get_ttl("a")})
  end)

  describe("in algebra", function()
    local a, b, plain, reads
    before_each(function()
      reads = 0
      a, plain = zset.new {ttl = 5, clock = clock}, zset.new()
      b = zset.new {ttl = 9, clock = function()
        reads = reads + 1
        return now
      end}
      for _, z in ipairs {a, b, plain} do z:add("x", 1) end
      reads = 0
    end)

    it("passes from the inputs with a ttl to the result", function()
      local result = zset.intersection {plain, a, a:copy()}
      assert.equal(clock, result:options().clock)
      now = 5
      assert.equal(0, #result)
      assert.is_nil(zset.difference({plain, a}):options().clock)
    end)

    it("must be one function for a union or an intersection", function()
      raises("sets[3]: ", zset.union, {plain, a, b})
      raises("clock", zset.intersection, {a, b})
      raises("clock", zset.union, {a, zset.new {ttl = 1}})
    end)

    it("may differ where only members are compared, and each is read once", function()
      now = 5
      assert.same({"x"}, (zset.difference({b, a, a}):range()))
      reads = 0
      assert.equal(0, zset.intersection_size {b, a, b, b})
      assert.equal(1, reads)
      assert.is_false(a == b)
    end)

    it("cannot change which sets are combined", function()
      local sets = {}
      sets[1], sets[2] = zset.new {ttl = 1, clock = function()
        sets[1], sets[2] = nil, nil
        collectgarbage()
        return 0
      end}, plain
      assert.same({"x"}, (zset.union(sets):range()))
    end)
  end)

  it("lives as long as a set that has it, and no longer, even in a cycle", function()
    isolated(function()
      local alive = setmetatable({}, {__mode = "v"})
      local function make()
        local z
        local function own_clock() return z and 7 end
        alive.clock = own_clock
        z = require("zset").new {ttl = 5, clock = own_clock}
        z:add("a", 1)
        return z:copy()
      end
      local holder = {coroutine.wrap(make)()}
      for _ = 1, 3 do collectgarbage() end
      assert(alive.clock and holder[1]:get_ttl("a") == 5)
      holder[1] = nil
      for _ = 1, 3 do collectgarbage() end
      assert(not alive.clock)
    end)
  end)
end)
