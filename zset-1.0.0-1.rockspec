-- Install from a checkout with `luarocks make`.
rockspec_format = "3.0"
package = "zset"
version = "1.0.0-1"
source = {url = "git+file://."}

description = {
  summary = "Redis's sorted set as a Lua module",
  detailed = "Ranks, ranges, leaderboards, set algebra, GEO, snapshots and durable sets, in process.",
  license = "MIT",
}

dependencies = {"lua >= 5.1, < 5.6"}

build = {
  type = "builtin",
  modules = {
    zset = {
      sources = {"libzset/zset.c", "bindings/lua/zset_lua.c"},
      incdirs = {"libzset/include"},
      defines = {"ZSET_API=__attribute__((visibility(\"hidden\")))"},
      libraries = {"m", "pthread"},
    },
  },
  install = {conf = {"lua/zset.d.lua"}},
  copy_directories = {},
}
