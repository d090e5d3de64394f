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
    assert.same(functions_of(metatable.__index), declared("Set:"))
  end)
end)

it("the manual names every call", function()
  local manual = files.read("docs/lua.md")
  for name in pairs(functions_of(zset, metatable.__index)) do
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

it("the leaderboard example prints what it should", function()
  local lines = {}
  local example = assert(loadfile("examples/leaderboard.lua"))
  local printer = stub(_G, "print", function(line) lines[#lines + 1] = line end)
  local ok, problem = pcall(example)
  printer:revert()
  assert(ok, problem)
  assert.same({
    "frame 1: tom leads",
    "frame 3: jerry leads",
    "frame 4: spike leads",
    "top three: 1. spike 95, 2. jerry 90, 3. tom 90",
    "around butch: 4. tyke 70, 5. butch 60, 6. nibbles 60",
    "tom's friends: 1. tom 90, 2. butch 60, 3. quacker 15",
    "page 1: spike jerry tom",
    "page 2: tyke butch nibbles",
    "page 3: quacker",
  }, lines)
end)
