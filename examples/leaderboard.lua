-- A leaderboard in a game's frame loop. Whoever reaches a score first stays ahead.
local zset = require "zset"

local board = zset.new {descending = true, ties = "arrival"}

-- The points scored in each frame.
local frames = {
  {{"tom", 50}, {"jerry", 40}, {"butch", 45}},
  {{"butch", 5}, {"quacker", 15}, {"spike", 30}},
  {{"jerry", 50}, {"tom", 40}, {"butch", 10}},
  {{"nibbles", 60}, {"tyke", 70}, {"spike", 65}},
}

local leader
for frame, events in ipairs(frames) do
  for _, event in ipairs(events) do board:incr(event[1], event[2]) end
  if board:at(1) ~= leader then
    leader = board:at(1)
    print(("frame %d: %s leads"):format(frame, leader))
  end
end

---@param title string
---@param players string[]
---@param scores number[]
---@param ranks integer[]
local function show(title, players, scores, ranks)
  local rows = {}
  for i, player in ipairs(players) do
    rows[i] = ("%d. %s %d"):format(ranks[i], player, scores[i])
  end
  print(title .. ": " .. table.concat(rows, ", "))
end

show("top three", board:standings(3))
show("around butch", board:around("butch", 1))
show("tom's friends", board:subset({"quacker", "tom", "butch", "toodles"}):standings(10))

-- A cursor keeps its place while the board changes: the newcomer at the top shifts no page.
local after
for page = 1, math.huge do
  local players, _, cursor = board:page(3, {after = after})
  print(("page %d: %s"):format(page, table.concat(players, " ")))
  if not cursor then break end
  after = cursor
  board:add("toodles", 100)
end
