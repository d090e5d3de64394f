-- The conformance vectors, each in every layout.
local parser = require "vectors.parser"
local perform = require "vectors.calls"

local MESSAGES = parser.messages("tests/vectors")
MESSAGES.UNEQUAL_LENGTHS = "differ in length" -- the binding's own words, which name the arrays
local LAYOUTS = {
  {name = "default", limits = {}},
  {name = "listpack", limits = {listpack_entries = 100000, listpack_value = 100000}},
  {name = "skiplist", limits = {listpack_entries = 0}},
}

-- A set that has been past 1,024 members stays a skiplist.
local function has_encoding(state, z)
  if z:encoding() == state.layout.name then return true end
  state.has_outgrown = state.has_outgrown or #z > 1024
  return state.has_outgrown and z:encoding() == "skiplist"
end

local number_type = rawget(math, "type") -- nil where Lua has no integers

local function matches(actual, expected)
  if type(expected) == "table" then
    return type(actual) == "number" and math.abs(actual - expected.near) <= expected.tolerance
  end
  if type(actual) == "boolean" then return tostring(actual) == expected end
  if type(actual) ~= "number" or actual ~= expected then return actual == expected end
  local has_same_sign = 1 / actual == 1 / expected
  return has_same_sign and (not number_type or number_type(actual) == number_type(expected))
end

local function verify_answer(state, step, answer)
  local expected = step.answer
  if step.call == "encoding" and state.layout.name ~= "default" then
    expected = {#state.sets[step.arguments[1]] > 1024 and "skiplist" or state.layout.name}
  end
  for i = 1, math.max(#answer, #expected) do
    if not matches(answer[i], expected[i]) then
      error(("%s\nvalue %d is %s"):format(step.place, i, tostring(answer[i])))
    end
  end
end

local function verify(state, step)
  local ok, result = pcall(perform, state, step)
  if step.error then
    assert(not ok, step.place .. "\ndid not raise")
    assert(result:find(MESSAGES[step.error], 1, true), step.place .. "\n" .. result)
  elseif not ok then
    error(step.place .. "\n" .. result)
  elseif step.into then
    state.sets[step.into] = result
  else
    verify_answer(state, step, result)
  end
  for _, z in pairs(state.sets) do
    z:check()
    if state.layout.name ~= "default" then
      assert(has_encoding(state, z), step.place)
    end
  end
end

describe("vectors", function()
  local vectors, left_out = parser.vectors("tests/vectors"), 0
  assert(#vectors > 0, "no vectors were found")

  for _, vector in ipairs(vectors) do
    if vector.needs_integers and not number_type then
      left_out = left_out + 1
    else
      for _, layout in ipairs(LAYOUTS) do
        it(("%s (%s)"):format(vector.name, layout.name), function()
          local state = {layout = layout, sets = {}, now = 1000}
          function state.clock() return state.now end
          for _, step in ipairs(vector.steps) do verify(state, step) end
        end)
      end
    end
  end

  if left_out > 0 then
    pending(("%d of %d vectors need 64-bit integers"):format(left_out, #vectors))
  end
end)
