-- isolated(body, strings...) runs a function in a Lua state of its own (see host.c), where a full
-- collection is quick and memory can be counted. It fails if the body does, or leaks a byte.
-- LUA_INCDIR names the headers of a Lua that pkg-config does not know.

local function build_host()
  local package_name = jit and "luajit" or "lua" .. _VERSION:match("%d%.%d")
  local headers = os.getenv("LUA_INCDIR") and '-I"$LUA_INCDIR"'
    or ("$(pkg-config --cflags %s)"):format(package_name)
  local module = os.tmpname()
  os.execute(("cc -O1 -shared -fPIC %s tests/lua/support/host.c -o %s"):format(headers, module))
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
