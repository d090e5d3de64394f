-- A million-player leaderboard or, given a file, its most frequent words.
local zset = require "zset"

local PLAYERS = 1000000

---@param board zset.Set
---@param first integer
---@param last integer
local function print_page(board, first, last)
  for rank, member, score in board:iter(first, last) do
    print(("%7d. %s %d"):format(rank, member, score))
  end
end

---@param board zset.Set
local function play(board)
  local names = {}
  for i = 1, PLAYERS do names[i] = ("player:%07d"):format(i - 1) end

  local random, start = 1, os.clock()
  for i = 1, PLAYERS do
    random = random * 48271 % 2147483647
    board:add(names[i], random % 10000000)
  end
  local added = os.clock()
  for i = 1, PLAYERS do board:rank(names[i]) end
  local ranked = os.clock()

  print_page(board, 1, 10)
  print(("%s is number %d of %d"):format(names[43], board:rank(names[43]), #board))
  print_page(board, 900001, 900003)
  local adds, ranks = 1 / (added - start), 1 / (ranked - added)
  print(("%.1f million adds and %.1f million ranks a second"):format(adds, ranks))
end

---@param counts zset.Set
---@param path string
local function count_words(counts, path)
  for line in io.lines(path) do
    for word in line:lower():gmatch("[a-z]+") do counts:incr(word, 1) end
  end
  print_page(counts, 1, 10)
end

local set = zset.new{descending = true}
if arg[1] then count_words(set, arg[1]) else play(set) end
