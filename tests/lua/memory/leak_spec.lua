-- No call leaks, whether it returns or raises.
local isolated = require "support.isolated"

describe("memory does not grow", function()
  it("over a million calls of every kind", function()
    isolated(function()
      local fixture = require "support.fixture"
      local f, calls = fixture.new("skiplist"), {}
      local members, scores = f.z:range()
      for name, call in pairs(fixture.calls) do
        if name ~= "save" and name ~= "load" and name ~= "close" then calls[#calls + 1] = call end
      end
      require("support.assert_no_growth")(350000, function(i)
        calls[i % #calls + 1](f)
        f.z:remove_range(1, -1)
        f.z:add_many(members, scores)
      end)
    end)
  end)

  it("over calls that raise part-way", function()
    isolated(function()
      local zset = require "zset"
      local z, whole = require("support.fixture").new("skiplist").z, zset.new {scores = "integer"}
      whole:add("a", 2 ^ 52)
      local damaged = z:serialize():sub(1, -2) .. "?"
      local mistakes = {
        function() z:add_many({"a", "b"}, {1, 0 / 0}) end,
        function() z:add_many({"a", "b"}, {1, "2"}) end,
        function() z:scores {"a", 2} end,
        function() z:subset {"a", 2} end,
        function() z:geo_search {polygon = {{0, 0}, {1, 1}, {1}}} end,
        function() z:geo_search {member = "absent", radius = 1} end,
        function() z:page(1, {after = "nonsense"}) end,
        function() zset.union {z, "z"} end,
        function() zset.union({whole, whole}, {weights = {1024, 1024}}) end,
        function() zset.deserialize(damaged) end,
      }
      require("support.assert_no_growth")(100000, function(i)
        assert(not pcall(mistakes[i % #mistakes + 1]))
      end)
    end)
  end)
end)
