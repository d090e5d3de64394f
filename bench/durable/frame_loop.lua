-- A loop of 60 frames a second that writes 500 scores a frame: without saving, and then with a save
-- always running. A frame's loss is its time less the median of those without saving.
-- usage: N=1000000 FRAMES=400 lua5.4 frame_loop.lua FILE
local system = require "system" -- os.clock would count the saving thread's time too
local zset = require "zset"

local WRITES, FRAME_SECONDS = 500, 1 / 60
local path = assert(arg[1], "usage: frame_loop.lua FILE")
local size = tonumber(os.getenv("N") or 1000000)
local frames = tonumber(os.getenv("FRAMES") or 400)
math.randomseed(tonumber(os.getenv("SEED") or 1))

local board, members = zset.new {descending = true}, {}
for i = 1, size do
  members[i] = ("player:%07d"):format(i)
  board:add(members[i], math.random(0, 999999999))
end
collectgarbage()

---@param after_writes fun()
---@return number[] milliseconds Each frame's, in ascending order.
local function time_frames(after_writes)
  local times = {}
  for frame = 1, frames do
    local start = system.monotime()
    for _ = 1, WRITES do board:add(members[math.random(size)], math.random(0, 999999999)) end
    after_writes()
    local spent = system.monotime() - start
    times[frame] = spent * 1000
    system.sleep(math.max(0, FRAME_SECONDS - spent))
  end
  table.sort(times)
  return times
end

local job, saves = nil, 0
local plain = time_frames(function() end)
local saving = time_frames(function()
  if job and not job:done() then return end
  job, saves = board:begin_save(path), saves + 1
end)
assert(job:wait() and #zset.load(path) == size)
os.remove(path)

local middle = math.ceil(frames / 2)
for _, figure in ipairs {
  {"median frame, not saving", plain[middle]},
  {"longest frame, not saving", plain[frames]},
  {"median frame, saving", saving[middle]},
  {"longest frame, saving", saving[frames]},
  {"most lost", saving[frames] - plain[middle]},
  {"saves", saves},
} do
  print(("%s\t%.3f"):format(figure[1], figure[2]))
end
