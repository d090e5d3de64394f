-- isolated(body, strings...) runs a function in a Lua state of its own (see host.c), where a full
-- collection is quick and memory can be counted. It fails if the body does, or leaks a byte.
local compile = require "support.compile"

local function build_host()
  local module = compile("host")
  local open, problem = package.loadlib(module, "luaopen_host")
  os.remove(module)
  return assert(open, problem)()
end

local run = build_host()

local function start(path, cpath, body, ...)
  package.path, package.cpath = path, cpath
  if jit then jit.off() end -- its compiler allocates, at moments of its own
  assert((loadstring or load)(body))(...)
end

return function(body, ...)
  for i = 1, debug.getinfo(body, "u").nups do
    assert(debug.getupvalue(body, i) == "_ENV", "an isolated function can have no upvalues")
  end
  local leaked, problem =
    run(string.dump(start), package.path, package.cpath, string.dump(body), ...)
  if problem then error(problem, 0) end
  assert(leaked == 0, leaked .. " bytes leaked")
end
