-- Runs a finalizer at every point where the collector may run.
local finalizers = {}

-- Returns an object whose finalizer is `action`.
function finalizers.new(action)
  if not newproxy then return setmetatable({}, {__gc = action}) end
  local object = newproxy(true)
  getmetatable(object).__gc = action
  return object
end

-- Drops such an object.
function finalizers.drop(action)
  finalizers.new(action)
end

-- Returns how many cycles of the collector end during body(), which starts just after one.
function finalizers.count_cycles(body)
  local count, active = 0, true
  local function finalize()
    count = count + 1
    if active then finalizers.drop(finalize) end
  end
  collectgarbage()
  finalizers.drop(finalize)
  body()
  active = false
  return count
end

-- Makes each step of the collector a whole cycle, with no pause before the next.
local function collect_constantly()
  if _VERSION == "Lua 5.5" then
    collectgarbage("incremental")
    collectgarbage("param", "pause", 0)
    collectgarbage("param", "stepmul", 0)
  elseif _VERSION == "Lua 5.4" then
    collectgarbage("incremental", 1, 1000, 30)
  else
    collectgarbage("setpause", 0)
    collectgarbage("setstepmul", _VERSION == "Lua 5.3" and 1e9 or 0)
  end
end

-- Returns a table of pcall(f, argument), while `action` runs from a finalizer at each such point.
function finalizers.during(action, f, argument)
  local active = true
  local function finalize()
    if not active then return end
    finalizers.drop(finalize)
    action()
  end
  local function finish(...)
    active = false
    collectgarbage("stop")
    return {...}
  end
  collect_constantly()
  collectgarbage("restart")
  collectgarbage()
  finalizers.drop(finalize)
  return finish(pcall(f, argument))
end

return finalizers
