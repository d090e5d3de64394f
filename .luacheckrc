std = "max"
max_line_length = 100
include_files = {"**/*.lua", "*.rockspec", ".busted", ".luacheckrc"}
exclude_files = {"build/**", ".venv/**"}

-- Declarations for editors, with empty bodies.
files["lua/zset.d.lua"] = {unused_args = false, ignore = {"241/%a*Set"}}
files["tests/lua/**/*_spec.lua"] = {std = "+busted"}
files["tests/lua/love"] = {globals = {"love"}}
