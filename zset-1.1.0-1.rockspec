-- Install from a checkout with `luarocks make`.
rockspec_format = "3.0"
package = "zset"
version = "1.1.0-1"
source = {url = "git+file://."}

description = {
  summary = "Redis's sorted set as a Lua module",
  detailed = "Ranks, ranges, leaderboards, set algebra, GEO and durable sets, with no server.",
  license = "MIT",
}

supported_platforms = {"unix"}
dependencies = {"lua >= 5.1, < 5.6"}

-- The builtin type would leave its objects and zset.so in the checkout.
local objects = [[ "$(LIBDIR)/libzset.o" "$(LIBDIR)/binding.o"]]
local compile = [[$(CC) $(CFLAGS) -Ilibzset/include -DZSET_API= -fvisibility=hidden -c ]]

build = {
  type = "command",
  install_command = compile .. [[libzset/zset.c -o "$(LIBDIR)/libzset.o" && ]]
    .. compile .. [[-I"$(LUA_INCDIR)" bindings/lua/zset_lua.c -o "$(LIBDIR)/binding.o" && ]]
    .. [[$(LD) $(LIBFLAG) -o "$(LIBDIR)/zset.so"]] .. objects .. " -lm -pthread && rm" .. objects,
  install = {conf = {"lua/zset.d.lua"}},
  copy_directories = {},
}
