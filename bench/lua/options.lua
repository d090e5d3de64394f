-- Calls without options, and with a reused table of options that leaves their work the same.
-- usage: N=10000 LUA_PATH='bench/lua/?.lua' lua5.4 bench/lua/options.lua
local players = require "players"
local zset = require "zset"

local size, CALLS, ROUNDS = players.size, 10000, 7
local names, scores, board = players.names(), players.scores(), zset.new()
board:add_many(names, scores)

-- Each loop is compiled from its text, so that the call is made just as a program would write it.
local CASES = {
  {"add, unchanged", "z:add(m, s%s)", {gt = true}},
  {"add, moving", "z:add(m, new%s)", {xx = true}},
  {"incr", "z:incr(m, 1%s)", {xx = true}},
  {"rank", "z:rank(m%s)", {reverse = true}},
  {"count_by_score", "z:count_by_score(s, 1e9%s)", {exclude_min = true}},
  {"range of 10", "z:range(i, i + 9%s)", {reverse = true}},
  {"around, 11", "z:around(m, 5%s)", {reverse = true}},
}
local LOOP = [[
  local z, ranks, names, scores, new_scores, o = ...
  for k = 1, #ranks do
    local i, m, s, new = ranks[k], names[k], scores[k], new_scores[k]
    %s
  end]]

---@param loop function
---@param options table
---@return number nanoseconds a call, on members drawn afresh
local function time_loop(loop, options)
  local ranks, members, own_scores, new_scores = {}, {}, {}, {}
  for k = 1, CALLS do
    local i = math.random(size - 9)
    ranks[k], members[k], own_scores[k], new_scores[k] = i, names[i], scores[i], math.random(1e9)
  end
  local start = os.clock()
  loop(board, ranks, members, own_scores, new_scores, options)
  return (os.clock() - start) * 1e9 / CALLS
end

for _, case in ipairs(CASES) do
  local label, call, options = case[1], case[2], case[3]
  local without, with = load(LOOP:format(call:format(""))), load(LOOP:format(call:format(", o")))
  local plain_laps, option_laps = {}, {}
  for i = 1, ROUNDS do
    plain_laps[i], option_laps[i] = time_loop(without, options), time_loop(with, options)
  end
  print(("without/%s\t%.1f"):format(label, players.median(plain_laps)))
  print(("with/%s\t%.1f"):format(label, players.median(option_laps)))
end

---@param label string
---@param frame fun(i: integer)
local function count_garbage(label, frame)
  collectgarbage("stop")
  for i = 1, 1000 do frame(i) end -- grows the tables, and lets LuaJIT compile
  local before = collectgarbage("count")
  for i = 1, 100 do frame(i) end
  print(("garbage/%s\t%.1f"):format(label, (collectgarbage("count") - before) * 1024 / 100))
  collectgarbage("restart")
end

if jit then jit.off() end -- its compiler allocates
local into = {into = {{}, {}, {}}}
count_garbage("the top ten", function() board:standings(10, into) end)
count_garbage("around me", function(i) board:around(names[i], 5, into) end)
for _, length in ipairs {10, 1000} do
  count_garbage("iter of " .. length, function()
    for _, member in board:iter(1, length) do assert(member) end
  end)
end
