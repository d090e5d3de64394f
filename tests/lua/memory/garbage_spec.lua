-- What a frame loop calls makes no garbage, or none that grows with the result.
local isolated = require "support.isolated"

describe("a frame makes no garbage", function()
  local function draw_frames(kind)
    local heap, zset = require "heap", require "zset"
    local has_fields, padding = kind == "fields", ("x"):rep(kind == "long" and 400 or 0)
    local z = zset.new {
      scores = has_fields and {"integer", "float"} or nil, payloads = "string", ttl = 1e6,
      members = kind == "integers" and "integer" or "string",
    }
    local function member(i) return kind == "integers" and i or i .. padding end
    for i = 1, 2000 do
      z:add(member(i), has_fields and {i, 0} or i, {payload = "p" .. member(i)})
    end

    local function options(o)
      o.into = {{}, {}, {}, {}}
      return o
    end
    local names, top, near = options {}, options {with_payloads = true}, options {dense = true}
    local rows, band, best = options {}, options {limit = 10}, {gt = true}
    local me, worse, absent = member(1000), has_fields and {0, 0} or 0, {member(0)}
    local function frame()
      z:add(me, worse, best)
      z:remove_many(absent)
      assert(#z:members(1, 10, names) + #z:standings(10, top) + #z:around(me, 5, near) == 31)
      assert(#z:range(101, 200, rows) + #z:range_by_score(500, 600, band) == 110)
    end

    frame()
    collectgarbage() -- frees every string that the results do not hold
    collectgarbage("stop")
    for pass = 1, 2 do -- the first grows the stack, which the collector has shrunk
      local before = heap.used()
      for _ = 1, 50 do frame() end
      assert(pass == 1 or heap.used() == before, heap.used() - before)
    end
  end

  for _, kind in ipairs {"short", "long", "integers", "fields"} do
    it("with into: " .. kind, function() isolated(draw_frames, kind) end)
  end
end)

it("a loop makes as much garbage for 2,000 rows as for one", function()
  isolated(function()
    local heap, zset = require "heap", require "zset"
    local names, ids = {}, {}
    for i = 1, 2000 do names[i], ids[i] = ("player:%07d"):format(i), i end
    collectgarbage("stop")
    for _, case in ipairs {{{}, names}, {{members = "integer"}, ids}, {{ttl = 1e6}, names}} do
      local z = zset.new(case[1])
      z:add_many(case[2], ids)
      local function garbage(length)
        local before = heap.used()
        for rank, member in z:iter(1, length) do assert(member == case[2][rank]) end
        return heap.used() - before
      end
      local bytes = {}
      for pass, length in ipairs {1, 1, 2000} do bytes[pass] = garbage(length) end
      assert(bytes[3] == bytes[2]) -- the first pass grows the stack
    end
  end)
end)
