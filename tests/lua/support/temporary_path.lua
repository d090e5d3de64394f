-- Returns a function that gives the running test a path in an empty folder, and that folder.
-- Require it at the top of a spec. The folder is removed after each test.
local busted = require "busted"
local dir = require "pl.dir"

local folder

busted.before_each(function()
  folder = os.tmpname()
  assert(os.remove(folder) and dir.makepath(folder))
end)
busted.after_each(function() dir.rmtree(folder) end)

return function() return folder .. "/board.zset", folder end
