-- The vectors' calls, in Lua's spelling. Each takes the vector's state, the set, the step's other
-- arguments and its options, and returns a flat answer, or the set that it made.
local zset = require "zset"
local parser = require "vectors.parser"
local tablex = require "pl.tablex"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local calls = {}

-- Appends a value, or each field of a score. False, which is no payload, is "nil".
local function append(flat, value)
  for _, part in ipairs(type(value) == "table" and value or {value or "nil"}) do
    flat[#flat + 1] = part
  end
  return flat
end

-- Reads columns of one length row by row.
local function rows(...)
  local flat, columns = {}, {...}
  for _, column in ipairs(columns) do assert(#column == #columns[1], "columns differ in length") end
  for i = 1, #columns[1] do
    for _, column in ipairs(columns) do append(flat, column[i]) end
  end
  return flat
end

local function columns(flat, count)
  local arrays = {}
  for column = 1, count do
    arrays[column] = {}
    for i = column, #flat, count do table.insert(arrays[column], flat[i]) end
  end
  return unpack(arrays)
end

local function or_nil(...)
  local flat = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    append(flat, value == false and "false" or value)
  end
  return flat
end

local function outcome(result)
  return {result == false and "unchanged" or result}
end

local function ranked(members, scores, ranks, ...)
  for i, rank in ipairs(ranks) do ranks[i] = rank - 1 end
  return rows(ranks, members, scores, ...)
end

local function from_one(rank)
  return rank < 0 and rank or rank + 1
end

local function take(options, name)
  local value = options[name]
  options[name] = nil
  return value
end

-- The calls that take the step's arguments as they are, and how each answers.
local function itself(set) return set end
for name, answer in pairs {
  add = outcome, incr = or_nil, score = or_nil, remove = or_nil, pop_min = or_nil, pop_max = or_nil,
  range_by_score = rows, pop_by_score = rows, count_by_score = or_nil, remove_by_score = or_nil,
  range_by_lex = rows, count_by_lex = or_nil, remove_by_lex = or_nil, trim = rows,
  standings = ranked, around = ranked, encoding = or_nil, copy = itself,
  geo_position = or_nil, geo_hash = or_nil, geo_distance = or_nil,
  get_payload = or_nil, get_ttl = or_nil, set_ttl = or_nil, sum_by_score = or_nil,
} do
  calls[name] = function(_, z, arguments, options)
    arguments[#arguments + 1] = next(options) and options or nil
    return answer(z[name](z, unpack(arguments)))
  end
end

function calls.add_many(_, z, arguments, options)
  local members, scores = columns(arguments, 2)
  if options.payloads then
    local payloads = {}
    for i, payload in ipairs(options.payloads) do payloads[i] = payload ~= "nil" and payload end
    options.payloads = payloads
  end
  return {z:add_many(members, scores, options)}
end

function calls.incr_many(_, z, members, options)
  local by, kinds = take(options, "by"), z:options().scores
  if by and #by == 1 then
    by = by[1]
  elseif by and type(kinds) == "table" then
    -- In Lua an array of numbers is one score, so an increment for each member has every field.
    by = tablex.imap(function(value)
      return type(value) == "table" and value or tablex.update(tablex.new(#kinds, 0), {value})
    end, by)
  end
  return {z:incr_many(members, by, options)}
end

function calls.remove_many(_, z, members)
  return {z:remove_many(members)}
end

function calls.ranks(_, z, members, options)
  return rows(tablex.imap(function(rank) return rank and rank - 1 end, z:ranks(members, options)))
end

function calls.geo_add_many(_, z, arguments, options)
  local members, lons, lats = columns(arguments, 3)
  return {z:geo_add_many(members, lons, lats, options)}
end

function calls.set_payload(_, z, arguments)
  return {z:set_payload(arguments[1], arguments[2] ~= "nil" and arguments[2] or nil)}
end

function calls.fill(_, z, arguments, options)
  local members, scores, first = {}, {}, options.first or 0
  local is_integer, kinds = z:options().members == "integer", z:options().scores
  for i = first, first + arguments[1] - 1 do
    local steps = i * (options.stride or 1) % (options.period or 2147483648)
    members[#members + 1] = is_integer and i or ("m%04d"):format(i)
    local score = (options.start or 0) + (options.step or 1) * steps
    if type(kinds) == "table" then
      score = {score}
      for field = 2, #kinds do score[field] = i % 3 end
    end
    scores[#scores + 1] = score
  end
  return {z:add_many(members, scores, {ttl = options.ttl})}
end

function calls.update(state, z, arguments)
  z:add_many(state.sets[arguments[1]]:range())
  return {}
end

function calls.clear(_, z)
  z:clear()
  return {}
end

function calls.size(_, z)
  return {#z}
end

function calls.equal(state, z, arguments)
  return {z == state.sets[arguments[1]]}
end

function calls.options(_, z)
  local options = z:options()
  return or_nil(options.scores, options.members, options.descending, options.ties)
end

function calls.features(_, z)
  local options = z:options()
  return or_nil(options.payloads, options.ttl, options.max_size)
end

function calls.scores(_, z, members)
  return rows(z:scores(members))
end

function calls.rank(_, z, arguments, options)
  local rank = z:rank(arguments[1], options)
  return or_nil(rank and rank - 1)
end

function calls.at(_, z, arguments, options)
  return or_nil(z:at(from_one(arguments[1]), options))
end

function calls.range(_, z, arguments, options)
  return rows(z:range(from_one(arguments[1]), from_one(arguments[2]), options))
end

function calls.sum(_, z, arguments, options)
  return or_nil(z:sum(from_one(arguments[1]), from_one(arguments[2]), options))
end

function calls.remove_range(_, z, arguments, options)
  return {z:remove_range(from_one(arguments[1]), from_one(arguments[2]), options)}
end

function calls.iter(state, z, _, options)
  state.loop = z:iter(1, -1, options)
  return {}
end

function calls.next(state)
  local function without_rank(rank, ...) return rank and or_nil(...) or {"nil"} end
  return without_rank(state.loop())
end

function calls.page(state, z, arguments, options)
  if take(options, "next") then options.after = state.cursor end
  if take(options, "back") then options.before = state.cursor end
  local members, scores, cursor, payloads = z:page(arguments[1], options)
  assert(not cursor or cursor:match("^[%w._~-]+$"), "a cursor is not URL-safe")
  state.cursor = cursor or state.cursor
  local answer = rows(members, scores, payloads)
  answer[#answer + 1] = cursor and "more" or "end"
  return answer
end

function calls.cursor(state, z, arguments, options)
  local cursor = z:cursor(arguments[1], options)
  state.cursor = cursor or state.cursor
  return or_nil(cursor and true)
end

function calls.walk(_, z, arguments, options)
  local remove, pages, seen = take(options, "remove"), 0, 0
  repeat
    local members, _, cursor = z:page(arguments[1], options)
    for _, member in ipairs(remove and members or {}) do z:remove(member) end
    pages, seen, options.after = pages + 1, seen + #members, cursor
  until not cursor
  return {pages, seen}
end

function calls.sample(_, z, arguments, options)
  local members, scores, payloads = z:sample(arguments[1], options)
  local again = z:sample(arguments[1], options)
  local seen, distinct = {}, 0
  for i, member in ipairs(members) do
    local score, drawn = or_nil(z:score(member)), or_nil(scores[i])
    assert(tablex.deepcompare(score, drawn), "what is drawn is not in the set")
    assert(not options.weighted or drawn[1] > 0, "a score of 0 was drawn")
    assert(not options.with_payloads or payloads[i] == (z:get_payload(member) or false))
    assert(not options.seed or again[i] == member, "a seed does not repeat its draw")
    if not seen[member] then distinct = distinct + 1 end
    seen[member] = true
  end
  return {#members, distinct}
end

function calls.subset(_, z, members)
  return z:subset(members)
end

function calls.geo_add(_, z, arguments, options)
  return outcome(z:geo_add(arguments[1], take(options, "lon"), take(options, "lat"), options))
end

function calls.geo_search(_, z, _, options)
  if options.polygon then
    local lons, lats = columns(options.polygon, 2)
    options.polygon = {}
    for i, lon in ipairs(lons) do options.polygon[i] = {lon, lats[i]} end
  end
  return rows(z:geo_search(options))
end

function calls.reload(_, z, _, options)
  local reader = {clock = z:options().clock}
  if not options.file then return zset.deserialize(z:serialize(), reader) end
  local path = os.tmpname()
  z:save(path)
  local loaded = assert(zset.load(path, reader))
  assert(os.remove(path))
  return loaded
end

-- The calls that act on no one set. Each takes the state, the step's arguments and its options.
local functions = {}

function functions.new(state, _, options)
  for name, limit in pairs(state.layout.limits) do options[name] = limit end
  if not take(options, "system_clock") and options.ttl then options.clock = state.clock end
  if type(options.descending) == "table" then
    options.descending = tablex.imap(function(word) return word == "true" end, options.descending)
  end
  return zset.new(options)
end

function functions.clock(state, arguments)
  state.now = arguments[1]
  return {}
end

function functions.decode(state, _, options)
  local snapshot = parser.bytes(options[state.layout.name] or options.listpack)
  return zset.deserialize(snapshot, {clock = options.clock and state.clock})
end

for name, answer in pairs {
  union = itself, intersection = itself, difference = itself, intersection_size = or_nil,
} do
  functions[name] = function(state, names, options)
    local sets = {}
    for i, set_name in ipairs(names) do sets[i] = state.sets[set_name] end
    return answer(zset[name](sets, next(options) and options or nil))
  end
end

-- Performs a step, on copies of its arguments and options, since it runs once for each layout.
return function(state, step)
  local arguments, options = {unpack(step.arguments)}, {}
  for name, value in pairs(step.options) do options[name] = value end
  if functions[step.call] then return functions[step.call](state, arguments, options) end
  local z = state.sets[table.remove(arguments, 1)]
  return calls[step.call](state, z, arguments, options)
end
