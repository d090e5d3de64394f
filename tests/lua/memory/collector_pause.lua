-- Times the full collections that the binding asks for, in a loop that makes and drops sets.
local zset = require "zset"

local original = zset.new()
for i = 1, 100000 do original:add(("player:%07d"):format(i), i) end

local live = {}
for _, tables in ipairs {0, 100000, 1000000} do
  for i = #live + 1, tables do live[i] = {id = i} end
  collectgarbage()

  local times = {}
  for i = 1, 300 do
    local start = os.clock()
    original:copy()
    times[i] = (os.clock() - start) * 1000
  end
  table.sort(times)
  local usual = times[#times / 2]
  print(("%7d tables, %3.0f MiB: a copy takes %.1f ms, and the longest pause adds %.1f ms"):format(
    #live, collectgarbage("count") / 1024, usual, times[#times] - usual))
end
