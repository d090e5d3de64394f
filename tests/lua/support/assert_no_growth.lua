-- assert_no_growth(count, step) asserts that repeating step(i) takes no memory. It needs an
-- isolated state.
local heap = require "heap"

local function used_after(count, step)
  for i = 1, count do step(i) end
  collectgarbage()
  collectgarbage() -- frees what the first one finalized
  return (heap.used())
end

return function(count, step)
  local warm = used_after(10000, step)
  local growth = used_after(count, step) - warm
  assert(growth < 4096, growth .. " bytes more are in use")
end
