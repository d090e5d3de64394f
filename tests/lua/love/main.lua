-- Runs in LÖVE, which takes any userdata for one of its own objects. Each userdata of the module
-- must make LÖVE raise, and stay intact.
local zset = require "zset"

local function new_board()
  local z = zset.new()
  for i = 1, 1000 do z:geo_add("player" .. i, i / 100, i / 100) end
  return z
end

local channel = love.thread.getChannel("c")
local USES = {
  push = function(value) channel:push(value) end,
  push_in_table = function(value) channel:push {value} end,
  event = function(value) love.event.push("custom", value) end,
  thread_argument = function(value) love.thread.newThread("local _ = ...\n"):start(value) end,
  draw = function(value) love.graphics.draw(value) end,
  as_self = function(value) channel.getCount(value) end,
}

local function assert_rejected(what, value)
  assert(type(value) == "userdata", what)
  for name, use in pairs(USES) do assert(not pcall(use, value), what .. " passed " .. name) end
  assert(channel:getCount() == 0)
end

-- The userdata that only the debug library shows: those on a call's stack while a finalizer runs.
local function temporaries_of(call, ...)
  local found, arguments = {}, {...}
  dofile("tests/lua/support/finalizers.lua").during(function()
    if debug.getinfo(3, "f").func ~= call then return end
    for i = #arguments + 1, math.huge do
      local name, value = debug.getlocal(3, i)
      if not name then break end
      if type(value) == "userdata" then found[value] = true end
    end
  end, function() call(unpack(arguments)) end)
  collectgarbage("setpause", 200)
  collectgarbage("setstepmul", 200)
  collectgarbage("restart")
  return found
end

local function test()
  local z, closed = new_board(), zset.new()
  local step = z:iter()
  closed:close()
  assert_rejected("a set", z)
  assert_rejected("a closed set", closed)
  local path = os.tmpname()
  local job = z:begin_save(path)
  assert_rejected("a save job", job)
  assert(job:wait() and os.remove(path))
  local name, iterator = debug.getupvalue(step, 2)
  assert(name == "iterator")
  assert_rejected("an iterator's state", iterator)
  assert_rejected("the module's state", (select(2, debug.getupvalue(zset.new, 1))))

  local count = 0
  for value in pairs(temporaries_of(z.geo_search, z, {polygon = {{0, 0}, {0.2, 0}, {0, 0.2}}})) do
    assert_rejected("a search's temporary", value)
    count = count + 1
  end
  assert(count == 1, "a search has scratch memory for its corners")

  assert(z:check() and z == new_board() and select(2, step()) == z:at(1))

  -- The way to hand a set to another thread.
  local thread = love.thread.newThread([[
    local channel = love.thread.getChannel("c")
    channel:push(#require("zset").deserialize(channel:pop()))
  ]])
  channel:push(z:serialize())
  thread:start()
  thread:wait()
  assert(channel:pop() == 1000, thread:getError())
end

-- An error would otherwise wait on LÖVE's error screen.
function love.load()
  local ok, problem = xpcall(test, debug.traceback)
  print(ok and "LÖVE rejects every userdata, and each stays intact" or problem)
  love.event.quit(ok and 0 or 1)
end
