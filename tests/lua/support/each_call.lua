-- each_call(body) declares a test for each of the fixture's calls. It runs
-- body(name, layout, path) isolated, on every layout that suits, where `path` is a file to save to.
local busted = require "busted"
local isolated = require "support.isolated"
local tablex = require "pl.tablex"
local fixture = require "support.fixture"

return function(body)
  for name in tablex.sort(fixture.calls) do
    busted.it(name, function()
      local path = os.tmpname()
      for _, layout in ipairs(fixture.layouts_for(name)) do
        isolated(body, name, layout, path)
      end
      os.remove(path)
    end)
  end
end
