---@param settings table
function love.conf(settings)
  settings.identity = "zset-coins"
  settings.window.title, settings.window.width, settings.window.height = "Coins", 640, 480
  settings.modules.audio, settings.modules.sound = false, false
end
