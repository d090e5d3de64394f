-- each_call(body) declares a test for each of the world's calls. It runs
-- body(name, layout, path) isolated, on every layout, where `path` is a file to save to.
local busted = require "busted"
local isolated = require "support.isolated"
local tablex = require "pl.tablex"
local world = require "support.world"

return function(body)
  for name in tablex.sort(world.calls) do
    busted.it(name, function()
      local path = os.tmpname()
      for _, layout in ipairs {"listpack", "brim", "skiplist"} do
        isolated(body, name, layout, path)
      end
      os.remove(path)
    end)
  end
end
