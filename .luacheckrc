std = "max"
max_line_length = 100
include_files = {"**/*.lua", "*.rockspec", ".busted", ".luacheckrc"}
exclude_files = {"build/**", ".venv/**"}

-- Declarations for editors, with empty bodies.
files["lua/zset.d.lua"] = {unused_args = false, ignore = {"241/%a*Set", "241/SaveJob"}}
files["tests/lua/**/*_spec.lua"] = {std = "+busted"}
files["examples/love_game"] = {globals = {"love"}}
files["tests/lua/love"] = {globals = {"love"}}
files["python/zset/redis/lua"] = {
    std = "lua51",
    read_globals = {"ARGV", "KEYS", "cmsgpack", "redis", "struct"},
}
