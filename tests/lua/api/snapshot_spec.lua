-- Files, and the snapshots that every release must load.
local files = require "pl.file"
local lfs = require "lfs"
local raises = require "support.raises"
local zset = require "zset"
local from_hex = require("vectors.parser").bytes

describe("files", function()
  local folder, path, z
  before_each(function()
    folder = os.tmpname()
    assert(os.remove(folder) and lfs.mkdir(folder))
    path, z = folder .. "/board", zset.new {descending = true, ties = "arrival"}
    z:add_many({"tom", "amy"}, {90, 90})
  end)
  after_each(function()
    os.remove(path)
    assert(lfs.rmdir(folder))
  end)

  it("hold the snapshot, with options and arrival order", function()
    assert.is_true(z:save(path))
    assert.equal(z:serialize(), files.read(path, true))
    assert.same(z:options(), zset.load(path):options())
    assert.same({"tom", "amy"}, (zset.load(path):range()))
  end)

  it("that do not exist load as nil and a message", function()
    assert.same({nil, path .. ": No such file or directory"}, {zset.load(path)})
    assert.is_nil((zset.load(path .. "/deeper")))
  end)

  it("that exist never load as nil", function()
    local whole = z:serialize()
    for words, bytes in pairs {
      truncated = whole:sub(1, -2), damaged = whole:gsub("tom", "tim"),
      ["not a"] = "tom 90\namy 90\n",
    } do
      files.write(path, bytes, true)
      raises(words, zset.load, path)
      raises(path, zset.load, path)
      raises(words, zset.deserialize, bytes)
    end
    files.write(path, "", true)
    raises(path, zset.load, path)
    raises(folder, zset.load, folder)
    raises("Not a directory", zset.load, path .. "/deeper")
  end)

  it("need a path that can be one", function()
    raises("No such file", z.save, z, path .. "/deeper")
    raises("zero byte", z.save, z, path .. "\0.bak")
    raises("zero byte", zset.load, path .. "\0")
    raises("must be a string", zset.load)
    raises("must be a string", zset.deserialize, 7)
  end)
end)

describe("the fixture of format 1", function()
  local FOLDER = "tests/fixtures/format-1/"

  -- Each has the file's name, its options, and its entries as text, in order of arrival.
  local function read_contents()
    local fixtures = {}
    for line in io.lines(FOLDER .. "contents.txt") do
      local name, scores, members, descending, ties, entries, value =
        line:match("^file (%S+)" .. (" (%d+)"):rep(6))
      if name then
        fixtures[#fixtures + 1] = {name = name, options = {
          scores = scores == "1" and "integer" or "float",
          members = ({"string", "bytes", "integer"})[members + 1],
          descending = descending == "1",
          ties = ties == "1" and "arrival" or "member",
          listpack_entries = tonumber(entries),
          listpack_value = tonumber(value),
        }}
      elseif line:match("^add") then
        table.insert(fixtures[#fixtures], {line:match("^add (%S+) x(%x*)")})
      end
    end
    return fixtures
  end

  -- These two return nil for a value that this Lua cannot hold.
  local function score_of(text, options)
    if options.scores == "integer" and #text > 15 and not math.type then return nil end
    return ({
      inf = math.huge, ["-inf"] = -math.huge, ["-9223372036854775808"] = math.mininteger,
    })[text] or tonumber(text)
  end

  local function member_of(hex, options)
    if options.members ~= "integer" then return from_hex(hex) end
    local high, low = tonumber(hex:sub(1, 8), 16) - 0x80000000, tonumber(hex:sub(9), 16)
    return (math.type or math.abs(high) < 2 ^ 21) and high * 0x100000000 + low or nil
  end

  local function rank_of(fixture, index)
    local options, rank = fixture.options, 1
    local function key(i) return score_of(fixture[i][1], options) or tonumber(fixture[i][1]) end
    for other = 1, #fixture do
      local is_ahead
      if key(other) ~= key(index) then
        is_ahead = (key(other) < key(index)) ~= options.descending
      elseif options.ties == "arrival" then
        is_ahead = other < index
      else
        is_ahead = other ~= index and (fixture[other][2] < fixture[index][2]) ~= options.descending
      end
      if is_ahead then rank = rank + 1 end
    end
    return rank
  end

  local fixtures = read_contents()
  it("is listed, each of them", function()
    assert.equal(#require("pl.dir").getfiles(FOLDER, "*.zset"), #fixtures)
  end)

  for _, fixture in ipairs(fixtures) do
    it(fixture.name, function()
      local z = zset.load(FOLDER .. fixture.name)
      assert.same(fixture.options, z:options())
      assert.equal(#fixture, #z)
      assert.equal(files.read(FOLDER .. fixture.name, true), z:serialize())
      for i, entry in ipairs(fixture) do
        local score = score_of(entry[1], fixture.options)
        local member = member_of(entry[2], fixture.options)
        if member then assert.equal(rank_of(fixture, i), z:rank(member)) end
        if member and score then assert.same({member, score}, {z:at(rank_of(fixture, i))}) end
      end
    end)
  end
end)

describe("each fixture of format 2 loads, and is written back as it was", function()
  local FOLDER = "tests/fixtures/format-2/"
  local fixtures = {}
  for line in io.lines(FOLDER .. "contents.txt") do
    local words = require("pl.utils").split(line)
    if words[1] == "file" then
      fixtures[#fixtures + 1] = {
        name = words[2], has_integer_members = words[4] == "2", has_payloads = words[9] ~= "0",
        has_clock = words[11] == "1",
      }
    elseif words[1] == "add" then
      table.insert(fixtures[#fixtures], {
        member = from_hex(words[#words - 2]:sub(2)),
        deadline = words[#words - 1] == "inf" and math.huge or tonumber(words[#words - 1]),
        payload = words[#words] ~= "-" and from_hex(words[#words]:sub(2)) or nil,
      })
    end
  end
  assert(#fixtures == #require("pl.dir").getfiles(FOLDER, "*.zset"))

  for _, fixture in ipairs(fixtures) do
    it(fixture.name, function()
      local clock = fixture.has_clock and function() return 1000 end or nil
      local z = zset.load(FOLDER .. fixture.name, {clock = clock})
      assert.equal(#fixture, #z)
      assert.equal(files.read(FOLDER .. fixture.name, true), z:serialize())
      for _, entry in ipairs(fixture.has_integer_members and {} or fixture) do
        if fixture.has_payloads then assert.equal(entry.payload, z:get_payload(entry.member)) end
        if clock then assert.equal(entry.deadline - 1000, z:get_ttl(entry.member)) end
      end
    end)
  end
end)
