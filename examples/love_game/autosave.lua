-- Saves a set every so often, beside the frame loop. A crash loses only what came after the last
-- save that finished.

---@class Autosave
---@field set zset.Set
---@field path string
---@field interval number
---@field elapsed number Seconds since the last save began.
---@field job? zset.SaveJob
local Autosave = {}
Autosave.__index = Autosave

---@param set zset.Set
---@param path string
---@param interval number
---@return Autosave
function Autosave.new(set, path, interval)
  return setmetatable({set = set, path = path, interval = interval, elapsed = 0}, Autosave)
end

---Call it each frame. A save that fails, as on a full disk, is tried again after the interval.
---@param dt number
---@return "begun"|"saved"|"failed"|nil event, string? problem
function Autosave:update(dt)
  self.elapsed = self.elapsed + dt
  if self.job then
    local ok, result = pcall(self.job.done, self.job)
    if ok and not result then return nil end
    self.job = nil
    if ok then return "saved" end
    return "failed", result --[[@as string]]
  elseif self.elapsed >= self.interval then
    self.job, self.elapsed = self.set:begin_save(self.path), 0
    return "begun"
  end
end

return Autosave
