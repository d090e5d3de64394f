-- `members`, and results that go `into` the caller's tables.
local raises = require "support.raises"
local zset = require "zset"

local z
before_each(function()
  z = zset.new {payloads = "string"}
  z:add_many({"a", "b", "c", "d"}, {1, 2, 2, 4}, {payloads = {"A", false, "C", "D"}})
end)

it("members returns one array, of a range of ranks", function()
  assert.same({{"a", "b", "c", "d"}}, {z:members()})
  assert.same({{"b", "c"}}, {z:members(2, -2)})
  assert.same({{"d", "c"}}, {z:members(1, 2, {reverse = true})})
  assert.same({{"d", "c", "b", "a"}}, {z:members {reverse = true}})
  assert.same({{}}, {z:members(1, 0)})
  raises("no option 'with_payloads'", z.members, z, {with_payloads = true})
end)

it("a row that is read again and again is never stale", function()
  local sets = {zset.new(), zset.new {listpack_entries = 0}}
  for round = 1, 300 do
    -- The new members take the places of the old, and sometimes their sizes.
    local set, padding = sets[round % 2 + 1], ("x"):rep(round % 7 == 0 and round or 0)
    local members = {round % 3 == 0 and "" or "a", round % 10 .. padding, padding .. "z" .. round}
    set:remove_range(1, -1)
    set:add_many(members, {1, 2, 3})
    for _ = 1, round % 5 do assert.same(members, set:members()) end
    if round % 50 == 0 then collectgarbage() end
  end
end)

describe("into", function()
  it("takes each call's results, in order, and clears what is left over", function()
    local into = {{}, {}, {}, {}}
    local function check(expected, ...)
      assert.same(expected, {...})
      for i = 1, select("#", ...) do assert(rawequal(into[i], (select(i, ...)))) end
    end
    check({{"a", "b", "c", "d"}, {1, 2, 2, 4}, {1, 2, 2, 3}, {"A", false, "C", "D"}},
      z:standings(9, {dense = true, with_payloads = true, into = into}))
    check({{"b", "c", "d"}, {2, 2, 4}, {2, 3, 4}}, z:around("d", 1, {into = into}))
    check({{"c", "b"}, {2, 2}, {"C", false}},
      z:range_by_score(2, 2, {reverse = true, with_payloads = true, into = into}))
    check({{"d"}, {4}}, z:range(4, 4, {into = into}))
    check({{"a", "b"}}, z:members(1, 2, {into = into}))
    check({{}, {}, {}}, z:around("absent", 1, {into = into}))
  end)

  it("may leave some results to new tables", function()
    local scores = {9, 9, 9}
    assert.same({{"a"}, {1}, {1}}, {z:standings(1, {into = {nil, scores}})})
    assert.same({1}, scores)
  end)

  it("gives a table with holes the result's length, and leaves other keys", function()
    local members = {"x", nil, "x", "x", nil, "x", title = "top"}
    for _, count in ipairs {2, 4, 0} do
      assert.equal(count, #z:members(1, count, {into = {members}}))
    end
    assert.equal("top", members.title)
  end)

  it("holds results of any length", function()
    local set, into, expected = zset.new {members = "integer"}, {{}, {}}, {}
    for i = 1, 200 do set:add(i, i) end
    for _, count in ipairs {64, 200, 65, 0, 129} do
      for i = 1, 200 do expected[i] = i <= count and i or nil end
      set:range(1, count, {into = into})
      assert.same({expected, expected}, into)
    end
  end)

  it("replaces a long string only if it differs", function()
    local set, into, long = zset.new {payloads = "string"}, {{}, {}, {}}, ("x"):rep(500)
    for _, last in ipairs {"a", "a", "b", "bb"} do
      set:clear()
      set:add(long .. last, 1, {payload = last .. long})
      set:range {with_payloads = true, into = into}
      assert.same({{long .. last}, {1}, {last .. long}}, into)
    end
  end)

  it("refills the scores of several fields, and replaces anything else", function()
    local runs, first = zset.new {scores = {"integer", "float"}}, {0, 0}
    runs:add_many({"a", "b", "c"}, {{1, 0.5}, {2, 0.5}, {3, 0.5}})
    local _, scores = runs:range {into = {{}, {first, {0, 0, 0}, 7}}}
    assert.same({{1, 0.5}, {2, 0.5}, {3, 0.5}}, scores)
    assert(rawequal(first, scores[1]))
  end)

  it("gives each row a score of its own, though the slots held one array", function()
    local runs, shared = zset.new {members = "integer", scores = {"integer", "float"}}, {0, 0}
    local scores, expected = {}, {}
    for i = 1, 150 do
      runs:add(i, {i, -i})
      scores[i], expected[i] = i % 7 == 0 and {0, 0} or shared, {i, -i}
    end
    runs:range {into = {{}, scores}}
    assert.same(expected, scores)
    assert(rawequal(shared, scores[1]))
  end)

  it("must be plain and distinct tables, which an error leaves as they were", function()
    local kept = {"x", "y"}
    raises("into must be a table", z.range, z, {into = true})
    raises("into[1] must be a table, not string", z.range, z, {into = kept})
    raises("into[2] must be a table", z.range, z, {into = {kept, false}})
    raises("a table for each result", z.range, z, {into = {}})
    raises("into[3]: each result needs", z.standings, z, 1, {into = {kept, {}, kept}})
    raises("__newindex", z.range, z, {into = {kept, setmetatable({}, {__newindex = {}})}})
    raises("dense", z.standings, z, 1, {shared = true, dense = true, into = {kept}})
    raises("no option 'into'", z.pop_by_score, z, 1, 2, {into = {kept}})
    assert.same({"x", "y"}, kept)
  end)
end)
