-- Child processes, whose output and errors are read line by line.
local child = {}

local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- Returns the lines that a command prints, the last of which is "exit STATUS", and a function that
-- sends it a signal. The inner shell prints its process id and then becomes the command.
function child.start(...)
  local words = {...}
  for i, word in ipairs(words) do words[i] = quote(word) end
  local pipe = assert(io.popen(([[exec 2>/dev/null; sh -c 'echo $$; exec "$@" 2>&1' sh %s
    echo "exit $?"]]):format(table.concat(words, " "))))
  local pid = pipe:read("*l")
  local function next_line()
    local line = pipe:read("*l")
    if not line then pipe:close() end
    return line
  end
  return next_line, function(signal) os.execute(("kill -%s %s"):format(signal, pid)) end
end

-- child.start for a Lua program, which has `path`. The rest are NAME=VALUE.
function child.start_lua(program, path, ...)
  local words = {"env", ...}
  local prelude = [[
    package.path = "tests/lua/?.lua;" .. package.path
    io.stdout:setvbuf("line")
    if warn then warn("@on") end
    local path = %q ]]
  for _, word in ipairs {arg[-1], "-e", prelude:format(path) .. program} do
    words[#words + 1] = word
  end
  return child.start((unpack or table.unpack)(words))
end

-- Runs such a program to its end, and returns its lines.
function child.run_lua(...)
  local lines = {}
  for line in (child.start_lua(...)) do lines[#lines + 1] = line end
  return lines
end

return child
