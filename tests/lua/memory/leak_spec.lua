-- No call leaks, whether it returns or raises.
local isolated = require "support.isolated"

describe("memory does not grow", function()
  for layout, count in pairs {
    skiplist = 200000, ["skiplist of records"] = 50000, ["skiplist of fields"] = 50000,
  } do
    it("over many calls of every kind on a " .. layout, function()
      isolated(function(name_of_layout, repeats)
        local fixture, tablex = require "support.fixture", require "pl.tablex"
        local f, calls = fixture.new(name_of_layout), {}
        local members, scores, payloads = f.z:range {with_payloads = f.with_payloads}
        local left_out = tablex.makeset {"begin_save", "close", "load", "open", "save"}
        for name, call in pairs(fixture.calls) do
          local suits = tablex.find(fixture.layouts_for(name), name_of_layout)
          if suits and not left_out[name] then calls[#calls + 1] = call end
        end
        require("support.assert_no_growth")(tonumber(repeats), function(i)
          calls[i % #calls + 1](f)
          f.z:remove_range(1, -1)
          f.z:add_many(members, scores, {payloads = payloads})
        end)
      end, layout, count)
    end)
  end

  it("over calls that raise part-way", function()
    isolated(function()
      local zset = require "zset"
      local z, whole = require("support.fixture").new("skiplist").z, zset.new {scores = "integer"}
      whole:add("a", 2 ^ 52)
      local damaged = z:serialize():sub(1, -2) .. "?"
      local f = require("support.fixture").new("skiplist of fields")
      local mistakes = {
        function() f.z:add_many({"a", "b"}, {{1, 1}, {1, 0.5}}, {payloads = {"a", "b"}}) end,
        function() zset.deserialize(f.snapshot) end,
        function() zset.union {f.z, zset.new {ttl = 1}} end,
        function() return #zset.new {ttl = 1, clock = error} end,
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
