-- Reads the conformance vectors, whose format tests/vectors/README.md describes.
local lfs = require "lfs"

local parser = {}

local function from_hex(digits)
  return string.char(tonumber(digits, 16))
end

function parser.bytes(hex)
  return (hex:gsub("..", from_hex))
end

local NAMED_NUMBERS = {inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0}

-- A number, a string, or {near, tolerance}.
local function parse_value(word)
  local decimals = word:match("^~.*%.(%d+)$")
  if decimals then return {near = tonumber(word:sub(2)), tolerance = 10 ^ -#decimals} end
  if NAMED_NUMBERS[word] or word:match("^[-%d]") then
    return NAMED_NUMBERS[word] or tonumber(word)
  end
  local text, times = word:match("^([^*]*)%*?(%d*)$")
  return text:gsub('"', ""):gsub("%%(%x%x)", from_hex):rep(tonumber(times) or 1)
end

-- The fields of a score become an array, unless the list is to be `flat`.
local function append_values(list, word, flat)
  for part in word:gmatch(flat and "[^,|]+" or "[^,]+") do
    list[#list + 1] = part:find("|") and append_values({}, part, true) or parse_value(part)
  end
  return list
end

local LIST_OPTIONS = {by = true, weights = true, polygon = true}

local function parse_option(step, word)
  local name, text = word:match("^%-%-([^=]+)=?(.*)$")
  local values = append_values({}, text)
  local is_list = LIST_OPTIONS[name] or #values > 1
    or (name == "payloads" and step.call == "add_many")
  step.options[name] = is_list and values or values[1] or true
end

local function parse_step(line, place)
  local step = {arguments = {}, options = {}, answer = {}, place = place .. ": " .. line}
  local rest
  step.into, rest = line:match("^(%S+) = (.*)$")
  step.call, rest = (rest or line):match("^(%S+)([^#]*)")
  local values = step.arguments
  for word in rest:gmatch("[^ ]+") do
    if word == "->" then
      values = step.answer
    elseif word:sub(1, 2) == "--" then
      parse_option(step, word)
    elseif word ~= "(empty)" then
      append_values(values, word, values == step.answer)
    end
  end
  step.error = step.answer[1] == "error" and step.answer[2] or nil
  return step
end

-- Whether the line has an integer beyond 2^53. It compares digits, since a double would round.
local function needs_integers(line)
  for word in line:match("^[^#]*"):gmatch("[^ ,=|]+") do
    local digits = word:match("^%-?(%d+)$") or ""
    if #digits > 16 or (#digits == 16 and digits > "9007199254740992") then return true end
  end
  return false
end

local function read_file(folder, name, vectors)
  local number = 0
  for line in io.lines(folder .. "/" .. name) do
    number = number + 1
    if line:match("^== ") then
      vectors[#vectors + 1] = {name = name .. ": " .. line:sub(4), steps = {}}
    elseif line:match("^[^#]") then
      local vector = vectors[#vectors]
      vector.steps[#vector.steps + 1] = parse_step(line, name .. ":" .. number)
      vector.needs_integers = vector.needs_integers or needs_integers(line)
    end
  end
end

function parser.vectors(folder)
  local names, vectors = {}, {}
  for name in lfs.dir(folder) do names[#names + 1] = name:match("^.*%.vec$") end
  table.sort(names)
  for _, name in ipairs(names) do read_file(folder, name, vectors) end
  return vectors
end

-- The words that each cause's message holds.
function parser.messages(folder)
  local messages = {}
  for line in io.lines(folder .. "/errors.txt") do
    local cause, words = line:match("^([%u_]+) +%a+ +(.+)$")
    if cause then messages[cause] = words end
  end
  return messages
end

return parser
