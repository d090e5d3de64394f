-- Runs the vectors where busted is not to be had: lua tests/lua/vectors/alone.lua
-- luacheck: globals describe it pending
local passed = 0

function describe(_, define) define() end

function it(_, test)
  test()
  passed = passed + 1
end

pending = print

dofile("tests/lua/vectors/vectors_spec.lua")
print(passed .. " passed")
