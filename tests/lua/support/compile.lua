-- compile(name) builds support/NAME.c as a shared library, and returns its temporary path.
-- LUA_INCDIR names the headers of a Lua that pkg-config does not know.
return function(name)
  local package_name = jit and "luajit" or "lua" .. _VERSION:match("%d%.%d")
  local headers = os.getenv("LUA_INCDIR") and '-I"$LUA_INCDIR"'
    or ("$(pkg-config --cflags %s)"):format(package_name)
  local path = os.tmpname()
  os.execute(("cc -O1 -shared -fPIC %s tests/lua/support/%s.c -o %s"):format(headers, name, path))
  return path
end
