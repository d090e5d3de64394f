-- Five of workload.h's operations, and the top ten's names, on this release or on 1.0.
-- usage: N=10000 LUA_PATH='bench/lua/?.lua' lua5.4 bench/lua/workload.lua
local players = require "players"
local zset = require "zset"

local size = players.size
local OPERATIONS = {"insert", "score", "rank", "names", "update", "remove"}
local laps, checksum = {}, 0
for _, name in ipairs(OPERATIONS) do laps[name] = {} end

---@param name string
---@param start number
---@param count integer
---@return number
local function lap(name, start, count)
  table.insert(laps[name], (os.clock() - start) * 1e9 / count)
  return os.clock()
end

-- Every member is inserted. The other operations are timed on this many.
local calls = math.min(size, 250000)
local added = players.names()
for _ = 1, math.max(1, 200000 / size) do
  local scores, rescores = players.scores(), players.scores()
  local asked, board = players.shuffled(added), zset.new()

  local start = os.clock()
  for i = 1, size do board:add(added[i], scores[i]) end
  start = lap("insert", start, size)
  for i = 1, calls do checksum = checksum + board:score(asked[i]) end
  start = lap("score", start, calls)
  for i = 1, calls do checksum = checksum + board:rank(asked[i]) end
  start = lap("rank", start, calls)
  for i = 1, calls do board:add(asked[i], rescores[i]) end
  start = lap("update", start, calls)
  for i = 1, calls / 2 do board:remove(asked[size + 1 - i]) end
  lap("remove", start, calls / 2)

  -- The collector's work depends on the whole heap, so this is timed last, from a clean one.
  local names_of = board.members or board.range
  collectgarbage()
  start = os.clock()
  for _ = 1, 2 * calls do checksum = checksum + #names_of(board, 1, 10) end
  lap("names", start, 2 * calls)
  board:close()
end

for _, name in ipairs(OPERATIONS) do
  print(("%s\t%.1f"):format(name, players.median(laps[name])))
end
print(("checksum\t%.0f"):format(checksum))
