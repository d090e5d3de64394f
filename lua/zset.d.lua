---@meta zset
-- LuaLS annotations: add this folder to `workspace.library`. docs/lua.md is the manual.

---@alias zset.Member string|integer
---@alias zset.Outcome "added"|"updated"|false
---@alias zset.Unit "m"|"km"|"mi"|"ft"

---@class zset.Options
---@field scores? "float"|"integer" Doubles (the default), or exact 64-bit integers.
---@field members? "string"|"bytes"|"integer"
---@field descending? boolean The highest score comes first.
---@field ties? "member"|"arrival" Equal scores go by member (the default), or first come.
---@field listpack_entries? integer The most members in a listpack: 128.
---@field listpack_value? integer The longest member in a listpack: 64 bytes.

---@class zset.Presence
---@field nx? boolean Only add.
---@field xx? boolean Only update.

---@class zset.Write: zset.Presence
---@field gt? boolean Update only to a greater score.
---@field lt? boolean Update only to a lesser score.

---@class zset.Direction
---@field reverse? boolean Ranks count, and entries come, from the other end.

---@class zset.Ranking: zset.Direction
---@field shared? boolean Equal scores share a rank: 1, 2, 2, 4.

---@class zset.Standings: zset.Ranking
---@field offset? integer How many to skip.

---@class zset.Limited: zset.Direction
---@field limit? integer

---@class zset.Slice: zset.Limited
---@field offset? integer How many to skip.

---@class zset.Bounds
---@field exclude_min? boolean
---@field exclude_max? boolean

---@class zset.LexBounds: zset.Bounds
---@field min? zset.Member
---@field max? zset.Member
---@field prefix? string In place of `min` and `max`.

---@class zset.ScorePop: zset.Bounds, zset.Limited
---@class zset.ScoreRange: zset.Bounds, zset.Slice
---@class zset.LexRange: zset.LexBounds, zset.Slice

---@class zset.Page: zset.Direction
---@field after? string The cursor that the page before returned.

---@class zset.Combine
---@field weights? number[] One for each set.
---@field aggregate? "sum"|"min"|"max"|"count"

---@class zset.GeoSearch: zset.Limited
---@field lon? number
---@field lat? number
---@field member? zset.Member A centre, in place of `lon` and `lat`.
---@field radius? number
---@field width? number
---@field height? number
---@field polygon? [number, number][] Corners, each `{lon, lat}`.
---@field unit? zset.Unit

---Unique members in the order of their scores. Ranks start at 1; negative ones count from the end.
---@class zset.Set
---@operator len: integer
local Set = {}

---Adds a member or sets its score. O(log n).
---@param member zset.Member
---@param score number
---@param options? zset.Write
---@return zset.Outcome
function Set:add(member, score, options) end

---Adds as if one by one, after checking them all. O(k log n).
---@param members zset.Member[]
---@param scores number[]
---@param options? zset.Write
---@return integer added, integer updated
function Set:add_many(members, scores, options) end

---Adds to a score, which starts from 0. O(log n).
---@param member zset.Member
---@param by? number 1 if left out.
---@param options? zset.Write
---@return number? score Nil if an option stopped it.
function Set:incr(member, by, options) end

---O(1).
---@param member zset.Member
---@return number?
function Set:score(member) end

---O(k).
---@param members zset.Member[]
---@return (number|false)[] scores False where a member is absent.
function Set:scores(members) end

---O(log n).
---@param member zset.Member
---@param options? zset.Ranking
---@return integer?
function Set:rank(member, options) end

---O(log n).
---@param member zset.Member
---@return boolean was_there
function Set:remove(member) end

---The entry at a rank, which is not clamped. O(log n).
---@param rank integer
---@param options? zset.Direction
---@return zset.Member? member, number? score
function Set:at(rank, options) end

---Removes the entry with the lowest score. O(log n).
---@return zset.Member? member, number? score
function Set:pop_min() end

---Removes the entry with the highest score. O(log n).
---@return zset.Member? member, number? score
function Set:pop_max() end

---The entries from rank `first` to `last`, or all; none if `last` is 0. O(log n + k).
---@param first? integer
---@param last? integer
---@param options? zset.Direction
---@return zset.Member[] members, number[] scores
---@overload fun(self: zset.Set, options: zset.Direction): zset.Member[], number[]
function Set:range(first, last, options) end

---Loops over rank, member and score. It raises if the set changes. O(log n + k).
---@param first? integer
---@param last? integer
---@param options? zset.Direction
---@return fun(): integer, zset.Member, number
---@overload fun(self: zset.Set, options: zset.Direction): fun(): integer, zset.Member, number
function Set:iter(first, last, options) end

---O(log n + k).
---@param first integer
---@param last integer
---@param options? zset.Direction
---@return integer removed
function Set:remove_range(first, last, options) end

---`math.huge` is an open end. O(log n + k).
---@param min number
---@param max number
---@param options? zset.ScoreRange
---@return zset.Member[] members, number[] scores
function Set:range_by_score(min, max, options) end

---Removes entries and returns them. O(log n + k).
---@param min number
---@param max number
---@param options? zset.ScorePop
---@return zset.Member[] members, number[] scores
function Set:pop_by_score(min, max, options) end

---O(log n).
---@param min number
---@param max number
---@param options? zset.Bounds
---@return integer
function Set:count_by_score(min, max, options) end

---O(log n + k).
---@param min number
---@param max number
---@param options? zset.Bounds
---@return integer removed
function Set:remove_by_score(min, max, options) end

---Needs all scores equal, and ties by member. O(log n + k).
---@param options? zset.LexRange
---@return zset.Member[] members, number[] scores
function Set:range_by_lex(options) end

---O(log n).
---@param options? zset.LexBounds
---@return integer
function Set:count_by_lex(options) end

---O(log n + k).
---@param options? zset.LexBounds
---@return integer removed
function Set:remove_by_lex(options) end

---Keeps the first `size` entries, and returns the rest. O(log n + k).
---@param size integer
---@param options? zset.Direction
---@return zset.Member[] members, number[] scores
function Set:trim(size, options) end

---Draws uniformly, but not cryptographically. O(k log n).
---@param count integer
---@param options? {replace?: boolean, seed?: integer}
---@return zset.Member[] members, number[] scores
function Set:sample(count, options) end

---O(log n + k).
---@param limit integer
---@param options? zset.Standings
---@return zset.Member[] members, number[] scores, integer[] ranks
function Set:standings(limit, options) end

---A member and its neighbours. The window slides at either end to stay full. O(log n + k).
---@param member zset.Member
---@param each_side integer
---@param options? zset.Ranking
---@return zset.Member[] members, number[] scores, integer[] ranks
function Set:around(member, each_side, options) end

---The cursor stays valid across writes, and is nil when nothing follows. O(log n + k).
---@param limit integer
---@param options? zset.Page
---@return zset.Member[] members, number[] scores, string? cursor
function Set:page(limit, options) end

---A new set of those members that are present, in the same order. O(k log k).
---@param members zset.Member[]
---@return zset.Set
function Set:subset(members) end

---O(n).
---@return zset.Set
function Set:copy() end

---O(log n).
---@param member zset.Member
---@param lon number
---@param lat number
---@param options? zset.Presence
---@return zset.Outcome
function Set:geo_add(member, lon, lat, options) end

---O(1).
---@param member zset.Member
---@return number? lon, number? lat
function Set:geo_position(member) end

---A standard geohash of 11 characters. O(1).
---@param member zset.Member
---@return string?
function Set:geo_hash(member) end

---O(1).
---@param a zset.Member
---@param b zset.Member
---@param options? {unit?: zset.Unit}
---@return number?
function Set:geo_distance(a, b, options) end

---The places in a circle, a box or a polygon, or the `limit` nearest; nearest first.
---@param options zset.GeoSearch
---@return zset.Member[] members, number[] distances
function Set:geo_search(options) end

---O(n).
---@return string snapshot
function Set:serialize() end

---Replaces the file in one step, or raises and leaves it whole. O(n).
---@param path string
---@return true
function Set:save(path) end

---@return "listpack"|"skiplist"
function Set:encoding() end

---@return integer bytes
function Set:memory_usage() end

---@return zset.Options
function Set:options() end

---Raises if an invariant is broken. O(n).
---@return true
function Set:check() end

---Removes every member.
function Set:clear() end

---Frees the set's memory now. Any later use raises.
function Set:close() end

---@class zset
---@field _VERSION string
local zset = {}

---@param options? zset.Options
---@return zset.Set
function zset.new(options) end

---The result has the first set's options.
---@param sets zset.Set[]
---@param options? zset.Combine
---@return zset.Set
function zset.union(sets, options) end

---The result has the first set's options. It costs what the smallest set costs.
---@param sets zset.Set[]
---@param options? zset.Combine
---@return zset.Set
function zset.intersection(sets, options) end

---The first set's entries whose members are in no other.
---@param sets zset.Set[]
---@return zset.Set
function zset.difference(sets) end

---Counts without building, and stops at `limit`.
---@param sets zset.Set[]
---@param options? {limit?: integer}
---@return integer
function zset.intersection_size(sets, options) end

---O(n).
---@param snapshot string
---@return zset.Set
function zset.deserialize(snapshot) end

---Returns nil and a message only if the file does not exist; any other failure raises. O(n).
---@param path string
---@return zset.Set? set, string? message
function zset.load(path) end

return zset
