-- Plays examples/love_game, kills it, plays on and quits, and checks its file each time.
-- scripts/dev/test-love runs this under xvfb.
local child = dofile("tests/lua/support/child.lua")
local zset = require "zset"

local path = os.getenv("XDG_DATA_HOME") .. "/love/zset-coins/saves/board.zset"

-- Signals the game once it has saved new coins. Returns the last number in each kind of line.
local function play(signal)
  local last, lines, kill = {}, child.start("love", "examples/love_game")
  for line in lines do
    print(line)
    local word, number = line:match("^(%l+)%D+(%d+)")
    if word then last[word] = tonumber(number) end
    if signal and word == "saved" and last.saved > last.loaded then
      kill(signal)
      signal = nil
    end
  end
  return last
end

local function coins_in_file()
  local board, total = assert(zset.load(path)), 0
  for _, _, score in board:iter() do total = total + score end
  return board:check() and total
end

local killed = play("KILL")
local survived = coins_in_file()
assert(killed.exit == 137 and killed.loaded == 0 and survived >= killed.saved)

-- LÖVE takes this signal as it does the closing of its window.
local resumed = play("TERM")
assert(resumed.exit == 0 and resumed.loaded == survived and coins_in_file() == resumed.quit)
print("The game's file holds what it saved, after a kill and after quitting")
