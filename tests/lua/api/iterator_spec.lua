-- Loops over a set whose members expire, or whose payloads change, on the way.
local isolated = require "support.isolated"
local zset = require "zset"

it("a loop over a range returns those of its members that are alive, at their ranks", function()
  math.randomseed(12)
  for round = 1, 300 do
    local now, deadlines, order = 0, {}, {}
    local reverse, size = round % 2 == 0, math.random(60)
    local z = zset.new {
      ttl = math.huge, clock = function() return now end, payloads = "string",
      listpack_entries = round % 3 == 0 and 0 or 128, listpack_value = 1000,
      ties = round % 5 == 0 and "arrival" or "member",
    }
    for i = 1, size do
      local member = ("%03d"):format(i) .. ("x"):rep(math.random(4) == 1 and i * 10 or 0)
      deadlines[member], order[reverse and size + 1 - i or i] = math.random(80), member
      z:add(member, math.floor(i / 4), {ttl = deadlines[member]})
    end

    local first, last = math.random(size), math.random(size)
    local step = z:iter(first, last, {reverse = reverse, with_payloads = true})
    local position = first - 1
    repeat
      now = now + math.random(0, 3)
      repeat position = position + 1 until position > last or deadlines[order[position]] > now
      local expected = {}
      if position <= last then
        local rank, member = 0, order[position]
        for i = 1, position do rank = rank + (deadlines[order[i]] > now and 1 or 0) end
        if now % 2 == 0 then z:set_payload(member, member) end
        expected = {rank, member, math.floor(member:sub(1, 3) / 4), now % 2 == 0 and member or nil}
      end
      assert.same(expected, {step()})
    until position > last
  end
end)

it("a finalizer that expires members or changes payloads never breaks a loop", function()
  isolated(function()
    local finalizers, fixture = require "support.finalizers", require "support.fixture"
    for _, layout in ipairs {"listpack of fields", "skiplist of fields"} do
      for point = 1, math.huge do
        local f, passed = fixture.new(layout), 0
        local results = finalizers.during(function()
          passed = passed + 1
          if passed < point then return end
          if f.z:score("m1") then f.z:set_ttl("m1", 0) end
          f.z:set_payload("m4", ("q"):rep(passed))
        end, function()
          local seen = {}
          for _, member in f.z:iter {with_payloads = true} do seen[#seen + 1] = member:sub(1, 2) end
          return table.concat(seen, " ")
        end)
        assert(results[2] == "m1 m2 m3 m4 m6" or results[2] == "m2 m3 m4 m6", results[2])
        if passed < point then break end
      end
    end
  end)
end)

it("a finalizer that takes a step of the same loop gets a row of its own", function()
  isolated(function()
    local finalizers, fixture = require "support.finalizers", require "support.fixture"
    for point = 1, math.huge do
      local step, passed, seen = fixture.new("skiplist of fields").z:iter(), 0, {}
      local function take()
        local rank = step()
        seen[#seen + 1] = rank
        return rank
      end
      local results = finalizers.during(function()
        passed = passed + 1
        if passed == point then take() end
      end, function() while take() do assert(#seen <= 5) end end)
      table.sort(seen)
      assert(results[1] and table.concat(seen) == "12345", results[2] or table.concat(seen))
      if passed < point then break end
    end
  end)
end)
