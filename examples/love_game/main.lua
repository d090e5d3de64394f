-- Race the bots for coins, with the arrow keys. The all-time leaderboard saves itself each second,
-- without dropping a frame. Install the rock for Lua 5.1, and run: love examples/love_game
local Autosave = require "autosave"
local zset = require "zset"

local SPEED, RADIUS, COIN_COUNT = 200, 10, 30

---@alias Point {x: number, y: number}
---@alias Player {name: string, x: number, y: number}

local players, coins = {}, {} ---@type Player[], Point[]
local board, autosave ---@type zset.Set, Autosave
local collected, being_saved, status = 0, 0, ""

---@param point table
---@return table point
local function place_at_random(point)
  point.x = love.math.random(love.graphics.getWidth())
  point.y = love.math.random(love.graphics.getHeight())
  return point
end

---@param message string
local function report(message)
  status = message
  print(message)
  io.stdout:flush()
end

function love.load()
  assert(love.filesystem.createDirectory("saves"))
  local path = love.filesystem.getSaveDirectory() .. "/saves/board.zset"
  board = zset.load(path) or zset.new {scores = "integer", descending = true, ties = "arrival"}
  autosave, collected = Autosave.new(board, path, 1), board:sum()
  report(("loaded %d coins"):format(collected))

  for i, name in ipairs {"you", "tom", "jerry", "spike", "tyke", "butch"} do
    players[i] = place_at_random {name = name}
  end
  for i = 1, COIN_COUNT do coins[i] = place_at_random {} end
end

---@param player Player
---@return Point coin, number distance
local function nearest_coin(player)
  local nearest, least = nil, math.huge
  for _, coin in ipairs(coins) do
    local distance = math.sqrt((coin.x - player.x) ^ 2 + (coin.y - player.y) ^ 2)
    if distance < least then nearest, least = coin, distance end
  end
  return nearest, least
end

---@param less string
---@param more string
---@return integer
local function key_axis(less, more)
  return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

---@param player Player
---@param dt number
local function play(player, dt)
  local coin, distance = nearest_coin(player)
  if distance < RADIUS then
    board:incr(player.name)
    collected = collected + 1
    place_at_random(coin)
  elseif player.name == "you" then
    player.x = (player.x + key_axis("left", "right") * SPEED * dt) % love.graphics.getWidth()
    player.y = (player.y + key_axis("up", "down") * SPEED * dt) % love.graphics.getHeight()
  else
    local part = math.min(1, 0.8 * SPEED * dt / distance)
    player.x = player.x + (coin.x - player.x) * part
    player.y = player.y + (coin.y - player.y) * part
  end
end

---@param dt number
function love.update(dt)
  for _, player in ipairs(players) do play(player, dt) end

  -- The file gets the board as it was when the save began, whatever is written meanwhile.
  local event, problem = autosave:update(dt)
  if event == "begun" then being_saved = collected end
  if event == "saved" then report(("saved %d coins"):format(being_saved)) end
  if problem then report(problem) end
end

function love.draw()
  love.graphics.setColor(1, 0.8, 0)
  for _, coin in ipairs(coins) do love.graphics.circle("fill", coin.x, coin.y, RADIUS / 2) end
  love.graphics.setColor(1, 1, 1)
  for _, player in ipairs(players) do
    love.graphics.circle(player.name == "you" and "fill" or "line", player.x, player.y, RADIUS)
    love.graphics.print(player.name, player.x + RADIUS, player.y)
  end
  for rank, name, score in board:iter(1, 10) do
    love.graphics.print(("%d. %s %d"):format(rank, name, score), 10, 16 * rank)
  end
  love.graphics.print(status, 10, love.graphics.getHeight() - 20)
end

function love.quit()
  board:save(autosave.path)
  report(("quit with %d coins"):format(collected))
end
