-- Timers and cooldowns in a game's frame loop, on plain sets whose scores are game times.
local zset = require "zset"

local now = 0

-- Timers that are due at the same time fire in the order that they were set.
local timers = zset.new {ties = "arrival"}
---@type table<string, fun(due: number)>
local actions = {}

---Setting a timer again moves it.
---@param name string
---@param due number
---@param action fun(due: number)
local function set_timer(name, due, action)
  timers:add(name, due)
  actions[name] = action
end

---@param name string
local function cancel_timer(name)
  timers:remove(name)
  actions[name] = nil
end

-- One at a time, since an action may cancel or move a timer that is due in the same frame.
local function fire_timers()
  while true do
    local name, due = timers:at(1)
    if not name or due > now then return end
    local action = actions[name]
    cancel_timer(name)
    action(due)
  end
end

-- An ability is here while it cools down, and its score is the time when it is ready again.
local cooldowns = zset.new()

---@param message string
local function log(message) print(("%4.1f %s"):format(now, message)) end

---@param ability string
---@param cooldown number
---@return boolean was_ready
local function use(ability, cooldown)
  local was_ready = cooldowns:add(ability, now + cooldown, {nx = true}) == "added"
  log(was_ready and ability or ("%s needs %.1f s"):format(ability, cooldowns:score(ability) - now))
  return was_ready
end

-- A timer that repeats counts from when it was due, so that late frames do not make it drift.
---@param due number
local function poison(due)
  log("poison hurts")
  set_timer("poison", due + 0.75, poison)
end

set_timer("poison", 0.75, poison)
set_timer("bomb", 3, function() log("the bomb goes off") end)

local input = {[1] = "fireball", [3] = "fireball", [5] = "antidote", [6] = "fireball"}
for frame = 1, 8 do
  now = frame * 0.5
  cooldowns:remove_by_score(-math.huge, now)
  fire_timers()
  if input[frame] == "fireball" then use("fireball", 2) end
  if input[frame] == "antidote" and use("antidote", 10) then cancel_timer("poison") end
end
