-- What ships beside the module agrees with it.
local dir = require "pl.dir"
local files = require "pl.file"
local fixture = require "support.fixture"
local zset = require "zset"

local function functions_of(...)
  local names = {}
  for _, owner in ipairs {...} do
    for name, value in pairs(owner) do names[name] = type(value) == "function" or nil end
  end
  return names
end

local metatable = getmetatable(zset.new())
local job_methods = debug.getregistry()["zset.job"].__index

describe("the annotations", function()
  local function declared(owner)
    local names = {}
    for name in files.read("lua/zset.d.lua"):gmatch("\nfunction " .. owner .. "([%w_]+)%(") do
      names[name] = true
    end
    return names
  end

  it("name exactly the calls that exist", function()
    assert.same(functions_of(zset), declared("zset%."))
    assert.same(functions_of(metatable.__index), declared("%a*Set:"))
    assert.same(functions_of(job_methods), declared("SaveJob:"))
  end)

  it("give a set of several fields its own form of each call that has scores", function()
    local expected = {}
    for name in pairs(declared("Set:")) do expected[name] = not name:find("^geo_") or nil end
    assert.same(expected, declared("FieldSet:"))
  end)
end)

it("the manual names every call", function()
  local manual = files.read("docs/lua.md")
  for name in pairs(functions_of(zset, metatable.__index, job_methods)) do
    assert(manual:find("[`.:]" .. name .. "[`(]"), name)
  end
end)

it("the tests' fixture has every call", function()
  local calls = functions_of(zset, metatable.__index, metatable)
  calls.__close, calls.__newindex = nil, nil
  assert.same(calls, functions_of(fixture.calls))
end)

it("the rockspec has the library's version", function()
  assert.same({"./zset-" .. zset._VERSION .. "-1.rockspec"}, dir.getfiles(".", "*.rockspec"))
end)

local function lines_printed_by(path)
  local lines = {}
  local example = assert(loadfile(path))
  local printer = stub(_G, "print", function(line) lines[#lines + 1] = line end)
  local ok, problem = pcall(example)
  printer:revert()
  assert(ok, problem)
  return lines
end

it("the order book example prints what it should", function()
  assert.same({
    "depth to 100.50: 600",
    "450 cost 45125.00",
    "depth to 100.50: 150, and the best ask is 100.50",
  }, lines_printed_by("examples/order_book.lua"))
end)

it("the timers example prints what it should", function()
  assert.same({
    " 0.5 fireball",
    " 1.0 poison hurts",
    " 1.5 poison hurts",
    " 1.5 fireball needs 1.0 s",
    " 2.5 poison hurts",
    " 2.5 antidote",
    " 3.0 the bomb goes off",
    " 3.0 fireball",
  }, lines_printed_by("examples/timers.lua"))
end)

it("the leaderboard example prints what it should", function()
  assert.same({
    "second 10: tom leads",
    "second 20: jerry leads",
    "second 70: spike leads",
    "top three: 1. Spike 95 in 61.0 s, 2. Jerry 90 in 40.5 s, 2. Tyke 90 in 40.5 s",
    "around butch: 2. Tyke 90 in 40.5 s, 3. Butch 60 in 50.0 s, 4. Nibbles 60 in 58.5 s",
    "tyke's friends: 1. Jerry 90 in 40.5 s, 2. Butch 60 in 50.0 s",
    "5 runs stand, with 395 points; jerry's has 10 s left",
    "page 1: spike jerry",
    "page 2: tyke butch",
    "back: spike jerry",
  }, lines_printed_by("examples/leaderboard.lua"))
end)
