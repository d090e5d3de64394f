-- A leaderboard in a game's frame loop. A run has points and a time: more points win, then the
-- shorter time, then whoever got there first. Each player's best run stands for a minute of game
-- time, beside their name, and the board keeps the best five.
local zset = require "zset"

local now = 0
local board = zset.new({
  scores = {"integer", "float"}, descending = {true, false}, ties = "arrival",
  payloads = "string", ttl = 60, clock = function() return now end, max_size = 5,
}) --[[@as zset.FieldSet]]

local names = {
  tom = "Tom", jerry = "Jerry", butch = "Butch", quacker = "Quacker", spike = "Spike",
  nibbles = "Nibbles", tyke = "Tyke",
}

-- The runs that end in each frame: player, points and seconds.
local frames = {
  {at = 10, {"tom", 90, 42.0}, {"jerry", 40, 31.5}, {"butch", 45, 47.0}},
  {at = 20, {"jerry", 90, 40.5}, {"quacker", 15, 20.0}, {"tom", 70, 30.0}},
  {at = 40, {"butch", 60, 50.0}, {"tyke", 90, 40.5}, {"nibbles", 60, 58.5}}, -- Quacker drops off
  {at = 70, {"spike", 95, 61.0}}, -- Tom's run has expired
}

local leader
for _, frame in ipairs(frames) do
  now = frame.at
  for _, run in ipairs(frame) do
    board:add(run[1], {run[2], run[3]}, {gt = true, payload = names[run[1]]})
  end
  if board:at(1) ~= leader then
    leader = board:at(1)
    print(("second %d: %s leads"):format(now, leader))
  end
end

---@param title string
---@param players string[]
---@param scores zset.Fields[]
---@param ranks integer[]
---@param payloads (string|false)[]
local function show(title, players, scores, ranks, payloads)
  local rows = {}
  for i, player in ipairs(players) do
    local points, seconds = scores[i][1], scores[i][2]
    rows[i] = ("%d. %s %d in %.1f s"):format(ranks[i], payloads[i] or player, points, seconds)
  end
  print(title .. ": " .. table.concat(rows, ", "))
end

-- With dense ranks, equal runs share a rank and the next one follows on: 1, 2, 2, 3.
local named = {dense = true, with_payloads = true}
show("top three", board:standings(3, named))
show("around butch", board:around("butch", 1, named))
show("tyke's friends", board:subset({"butch", "tom", "jerry"}):standings(10, named))
print(("%d runs stand, with %d points; jerry's has %g s left")
  :format(#board, board:sum()[1], board:get_ttl("jerry")))

-- A cursor marks a gap between two entries, and a page can lie on either side of it.
local first, _, cursor = board:page(2)
print("page 1: " .. table.concat(first, " "))
print("page 2: " .. table.concat((board:page(2, {after = cursor})), " "))
print("back: " .. table.concat((board:page(2, {before = cursor})), " "))
