---@meta zset
-- LuaLS annotations: add this folder to `workspace.library`. docs/lua.md is the manual.

---@alias zset.Member string|integer
---@alias zset.Fields number[] A score of several fields.
---@alias zset.Bound number|number[] The first one or more of a score's fields.
---@alias zset.Payloads (string|false)[] False where a member has none.
---@alias zset.ScoreKind "float"|"integer" Doubles (the default), or exact 64-bit integers.
---@alias zset.Clock fun(): number Returns seconds.
---@alias zset.Iterator fun(): integer, zset.Member, number, string?
---@alias zset.FieldIterator fun(): integer, zset.Member, zset.Fields, string?
---@alias zset.Outcome "added"|"updated"|false
---@alias zset.Unit "m"|"km"|"mi"|"ft"

---@class zset.SharedOptions
---@field members? "string"|"bytes"|"integer"
---@field ties? "member"|"arrival" Equal scores go by member (the default), or first come.
---@field listpack_entries? integer The most members in a listpack: 128.
---@field listpack_value? integer The longest member in a listpack: 64 bytes.
---@field payloads? "string"|"bytes" Lets each member carry a string.
---@field ttl? number Seconds from a member's last write to its expiry. `math.huge`: no default.
---@field clock? zset.Clock In place of the system's.
---@field max_size? integer Keeps the first so many, in the set's order.

---@class zset.Options: zset.SharedOptions
---@field scores? zset.ScoreKind
---@field descending? boolean The highest score comes first.

---@class zset.FieldOptions: zset.SharedOptions
---@field scores zset.ScoreKind[] One for each of 2 to 8 fields.
---@field descending? boolean|boolean[] The highest comes first: in all fields, or in each.

---@class zset.OpenOptions: zset.SharedOptions
---@field sync? boolean Whether each write waits for the disk: true.
---@field scores? zset.ScoreKind|zset.ScoreKind[]
---@field descending? boolean|boolean[]

---@class zset.Expiring
---@field ttl? number Seconds, in place of the set's.

---@class zset.AnyWrite: zset.Expiring
---@field nx? boolean Only add.
---@field xx? boolean Only update.

---@class zset.ScoreWrite: zset.AnyWrite
---@field gt? boolean Update only to a greater score.
---@field lt? boolean Update only to a lesser score.

---@class zset.Write: zset.ScoreWrite
---@field payload? string If left out, the old one stays.

---@class zset.BatchWrite: zset.ScoreWrite
---@field payloads? (string|false)[] One for each member. False keeps the old one.

---@class zset.GeoWrite: zset.AnyWrite
---@field payload? string If left out, the old one stays.

---@class zset.WithPayloads
---@field with_payloads? boolean Returns the payloads too, last.

---@class zset.Direction
---@field reverse? boolean Ranks count, and entries come, from the other end.

---@class zset.Rows: zset.Direction, zset.WithPayloads

---@class zset.Ranking: zset.Direction
---@field shared? boolean Equal scores share a rank: 1, 2, 2, 4.
---@field dense? boolean Ranks count distinct scores: 1, 2, 2, 3.

---@class zset.Into
---@field into? table[] A table for each result, in order, which is refilled in place of a new one.

---@class zset.Members: zset.Direction, zset.Into
---@class zset.RankRange: zset.Rows, zset.Into
---@class zset.RankedRows: zset.Ranking, zset.WithPayloads, zset.Into

---@class zset.Standings: zset.RankedRows
---@field offset? integer How many to skip.

---@class zset.Limited: zset.Rows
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
---@class zset.ScoreRange: zset.Bounds, zset.Slice, zset.Into
---@class zset.LexRange: zset.LexBounds, zset.Slice

---@class zset.Page: zset.Rows
---@field after? string A cursor: the page is what follows it.
---@field before? string A cursor: the page is what precedes it.

---@class zset.Sample: zset.WithPayloads
---@field replace? boolean A member may be drawn again.
---@field weighted? boolean Draws in proportion to the score, or its first field.
---@field seed? integer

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

---A save that runs beside the program. Dropping it lets the save finish.
---@class zset.SaveJob
local SaveJob = {}

---Never waits. Raises if the save failed.
---@return boolean
function SaveJob:done() end

---Waits for the save. Raises if it failed.
---@return true
function SaveJob:wait() end

---Unique members in the order of their scores. Ranks start at 1; negative ones count from the end.
---@class zset.AnySet
---@operator len: integer
local AnySet = {}

---O(log n).
---@param member zset.Member
---@param options? zset.Ranking
---@return integer?
function AnySet:rank(member, options) end

---O(log n).
---@param member zset.Member
---@return boolean was_there
function AnySet:remove(member) end

---O(k log n).
---@param members zset.Member[]
---@param options? zset.Ranking
---@return (integer|false)[] ranks False where a member is absent.
function AnySet:ranks(members, options) end

---O(k log n).
---@param members zset.Member[]
---@return integer removed
function AnySet:remove_many(members) end

---The members from rank `first` to `last`, or all; none if `last` is 0. O(log n + k).
---@param first? integer
---@param last? integer
---@param options? zset.Members
---@return zset.Member[] members
---@overload fun(self: zset.AnySet, options: zset.Members): zset.Member[]
function AnySet:members(first, last, options) end

---O(1).
---@param member zset.Member
---@return string? payload Nil if the member is absent or has none.
function AnySet:get_payload(member) end

---Raises if the member is absent. O(log n).
---@param member zset.Member
---@param payload string? Nil clears it.
function AnySet:set_payload(member, payload) end

---O(1).
---@param member zset.Member
---@return number? seconds `math.huge` if it never expires, and nil if it is absent.
function AnySet:get_ttl(member) end

---Raises if the member is absent. O(log n).
---@param member zset.Member
---@param ttl number Seconds from now. 0 or less removes the member.
function AnySet:set_ttl(member, ttl) end

---O(log n + k).
---@param first integer
---@param last integer
---@param options? zset.Direction
---@return integer removed
function AnySet:remove_range(first, last, options) end

---O(log n).
---@param options? zset.LexBounds
---@return integer
function AnySet:count_by_lex(options) end

---O(log n + k).
---@param options? zset.LexBounds
---@return integer removed
function AnySet:remove_by_lex(options) end

---The cursor of the gap just after a member. O(log n).
---@param member zset.Member
---@param options? zset.Direction
---@return string? cursor Nil if the member is absent.
function AnySet:cursor(member, options) end

---O(n).
---@return string snapshot
function AnySet:serialize() end

---Replaces the file in one step, or raises and leaves it whole. O(n).
---@param path string
---@return true
function AnySet:save(path) end

---Begins to save the set as it is now, in another thread. Writes can go on. O(1).
---@param path string
---@return zset.SaveJob
function AnySet:begin_save(path) end

---Makes a durable set's earlier writes survive a power cut. On any other set it does nothing.
---@return true
function AnySet:sync() end

---@return string? path The absolute path of a durable set's file.
function AnySet:path() end

---@return "listpack"|"skiplist"
function AnySet:encoding() end

---@return integer bytes
function AnySet:memory_usage() end

---Raises if an invariant is broken. O(n).
---@return true
function AnySet:check() end

---Removes every member.
function AnySet:clear() end

---Waits for the set's saves, syncs and releases its file, and frees its memory. Any later use
---raises. If the sync fails, this raises, and the set is closed all the same.
function AnySet:close() end

---A set whose scores are numbers.
---@class zset.Set: zset.AnySet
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
---@param options? zset.BatchWrite
---@return integer added, integer updated
function Set:add_many(members, scores, options) end

---Adds to a score, which starts from 0. O(log n).
---@param member zset.Member
---@param by? number 1 if left out.
---@param options? zset.Write
---@return number? score Nil if an option or the cap stopped it.
---@overload fun(self: zset.Set, member: zset.Member, options: zset.Write): number?
function Set:incr(member, by, options) end

---Increments as if one by one, whole or not at all. Members may repeat. O(k log n).
---@param members zset.Member[]
---@param by? number|number[] One for all, or one for each. 1 if left out.
---@param options? zset.Expiring
---@overload fun(self: zset.Set, members: zset.Member[], options: zset.Expiring)
function Set:incr_many(members, by, options) end

---O(1).
---@param member zset.Member
---@return number?
function Set:score(member) end

---O(k).
---@param members zset.Member[]
---@return (number|false)[] scores False where a member is absent.
function Set:scores(members) end

---The entry at a rank, which is not clamped. O(log n).
---@param rank integer
---@param options? zset.Rows
---@return zset.Member? member, number? score, string? payload
function Set:at(rank, options) end

---Removes the entry with the lowest score. O(log n).
---@param options? zset.WithPayloads
---@return zset.Member? member, number? score, string? payload
function Set:pop_min(options) end

---Removes the entry with the highest score. O(log n).
---@param options? zset.WithPayloads
---@return zset.Member? member, number? score, string? payload
function Set:pop_max(options) end

---The entries from rank `first` to `last`, or all; none if `last` is 0. O(log n + k).
---@param first? integer
---@param last? integer
---@param options? zset.RankRange
---@return zset.Member[] members, number[] scores, zset.Payloads? payloads
---@overload fun(self: zset.Set, o: zset.RankRange): zset.Member[], number[], zset.Payloads?
function Set:range(first, last, options) end

---Loops over rank, member, score and any payload. It raises if the set changes, other than by
---expiry or in a payload or a ttl. O(log n + k), or O(k log n) with a ttl.
---@param first? integer
---@param last? integer
---@param options? zset.Rows
---@return zset.Iterator
---@overload fun(self: zset.Set, options: zset.Rows): zset.Iterator
function Set:iter(first, last, options) end

---`math.huge` is an open end. O(log n + k).
---@param min number
---@param max number
---@param options? zset.ScoreRange
---@return zset.Member[] members, number[] scores, zset.Payloads? payloads
function Set:range_by_score(min, max, options) end

---Removes entries and returns them. O(log n + k).
---@param min number
---@param max number
---@param options? zset.ScorePop
---@return zset.Member[] members, number[] scores, zset.Payloads? payloads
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

---The sum of the scores from rank `first` to `last`, or of all. O(log n).
---@param first? integer
---@param last? integer
---@param options? zset.Direction
---@return number
---@overload fun(self: zset.Set, options: zset.Direction): number
function Set:sum(first, last, options) end

---The sum of those scores. O(log n).
---@param min number
---@param max number
---@param options? zset.Bounds
---@return number
function Set:sum_by_score(min, max, options) end

---Needs all scores equal, and ties by member. O(log n + k).
---@param options? zset.LexRange
---@return zset.Member[] members, number[] scores, zset.Payloads? payloads
function Set:range_by_lex(options) end

---Keeps the first `size` entries, and returns the rest. O(log n + k).
---@param size integer
---@param options? zset.Rows
---@return zset.Member[] members, number[] scores, zset.Payloads? payloads
function Set:trim(size, options) end

---Draws uniformly or by score, but not cryptographically. O(k log n).
---@param count integer
---@param options? zset.Sample
---@return zset.Member[] members, number[] scores, zset.Payloads? payloads
function Set:sample(count, options) end

---O(log n + k).
---@param limit integer
---@param options? zset.Standings
---@return zset.Member[] members, number[] scores, integer[] ranks, zset.Payloads? payloads
function Set:standings(limit, options) end

---A member and its neighbours. The window slides at either end to stay full. O(log n + k).
---@param member zset.Member
---@param each_side integer
---@param options? zset.RankedRows
---@return zset.Member[] members, number[] scores, integer[] ranks, zset.Payloads? payloads
function Set:around(member, each_side, options) end

---The cursor stays valid across writes, and is nil at the end that it leads to. O(log n + k).
---@param limit integer
---@param options? zset.Page
---@return zset.Member[] members, number[] scores, string? cursor, zset.Payloads? payloads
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
---@param options? zset.GeoWrite
---@return zset.Outcome
function Set:geo_add(member, lon, lat, options) end

---Adds as if one by one, after checking them all. O(k log n).
---@param members zset.Member[]
---@param lons number[]
---@param lats number[]
---@param options? zset.AnyWrite
---@return integer added, integer updated
function Set:geo_add_many(members, lons, lats, options) end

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
---@return zset.Member[] members, number[] distances, zset.Payloads? payloads
function Set:geo_search(options) end

---@return zset.Options
function Set:options() end

---A set whose scores have several fields. Its calls are a zset.Set's, but for places.
---@class zset.FieldSet: zset.AnySet
---@operator len: integer
local FieldSet = {}

---@param member zset.Member
---@param score zset.Fields
---@param options? zset.Write
---@return zset.Outcome
function FieldSet:add(member, score, options) end

---@param members zset.Member[]
---@param scores zset.Fields[]
---@param options? zset.BatchWrite
---@return integer added, integer updated
function FieldSet:add_many(members, scores, options) end

---@param member zset.Member
---@param by? zset.Fields|number 1 if left out. A number goes to the first field.
---@param options? zset.Write
---@return zset.Fields? score Nil if an option or the cap stopped it.
---@overload fun(self: zset.FieldSet, member: zset.Member, options: zset.Write): zset.Fields?
function FieldSet:incr(member, by, options) end

---@param members zset.Member[]
---@param by? number|zset.Fields|zset.Fields[] One for all, as in `incr`, or a score for each.
---@param options? zset.Expiring
---@overload fun(self: zset.FieldSet, members: zset.Member[], options: zset.Expiring)
function FieldSet:incr_many(members, by, options) end

---@param member zset.Member
---@return zset.Fields?
function FieldSet:score(member) end

---@param members zset.Member[]
---@return (zset.Fields|false)[] scores False where a member is absent.
function FieldSet:scores(members) end

---@param rank integer
---@param options? zset.Rows
---@return zset.Member? member, zset.Fields? score, string? payload
function FieldSet:at(rank, options) end

---@param options? zset.WithPayloads
---@return zset.Member? member, zset.Fields? score, string? payload
function FieldSet:pop_min(options) end

---@param options? zset.WithPayloads
---@return zset.Member? member, zset.Fields? score, string? payload
function FieldSet:pop_max(options) end

---@param first? integer
---@param last? integer
---@param options? zset.RankRange
---@return zset.Member[] members, zset.Fields[] scores, zset.Payloads? payloads
---@overload fun(self: self, o: zset.RankRange): zset.Member[], zset.Fields[], zset.Payloads?
function FieldSet:range(first, last, options) end

---@param first? integer
---@param last? integer
---@param options? zset.Rows
---@return zset.FieldIterator
---@overload fun(self: zset.FieldSet, options: zset.Rows): zset.FieldIterator
function FieldSet:iter(first, last, options) end

---@param min zset.Bound
---@param max zset.Bound
---@param options? zset.ScoreRange
---@return zset.Member[] members, zset.Fields[] scores, zset.Payloads? payloads
function FieldSet:range_by_score(min, max, options) end

---@param min zset.Bound
---@param max zset.Bound
---@param options? zset.ScorePop
---@return zset.Member[] members, zset.Fields[] scores, zset.Payloads? payloads
function FieldSet:pop_by_score(min, max, options) end

---@param min zset.Bound
---@param max zset.Bound
---@param options? zset.Bounds
---@return integer
function FieldSet:count_by_score(min, max, options) end

---@param min zset.Bound
---@param max zset.Bound
---@param options? zset.Bounds
---@return integer removed
function FieldSet:remove_by_score(min, max, options) end

---@param first? integer
---@param last? integer
---@param options? zset.Direction
---@return zset.Fields
---@overload fun(self: zset.FieldSet, options: zset.Direction): zset.Fields
function FieldSet:sum(first, last, options) end

---@param min zset.Bound
---@param max zset.Bound
---@param options? zset.Bounds
---@return zset.Fields
function FieldSet:sum_by_score(min, max, options) end

---@param options? zset.LexRange
---@return zset.Member[] members, zset.Fields[] scores, zset.Payloads? payloads
function FieldSet:range_by_lex(options) end

---@param size integer
---@param options? zset.Rows
---@return zset.Member[] members, zset.Fields[] scores, zset.Payloads? payloads
function FieldSet:trim(size, options) end

---@param count integer
---@param options? zset.Sample
---@return zset.Member[] members, zset.Fields[] scores, zset.Payloads? payloads
function FieldSet:sample(count, options) end

---@param limit integer
---@param options? zset.Standings
---@return zset.Member[] members, zset.Fields[] scores, integer[] ranks, zset.Payloads? payloads
function FieldSet:standings(limit, options) end

---@param member zset.Member
---@param each_side integer
---@param options? zset.RankedRows
---@return zset.Member[] members, zset.Fields[] scores, integer[] ranks, zset.Payloads? payloads
function FieldSet:around(member, each_side, options) end

---@param limit integer
---@param options? zset.Page
---@return zset.Member[] members, zset.Fields[] scores, string? cursor, zset.Payloads? payloads
function FieldSet:page(limit, options) end

---@param members zset.Member[]
---@return zset.FieldSet
function FieldSet:subset(members) end

---@return zset.FieldSet
function FieldSet:copy() end

---@return zset.FieldOptions
function FieldSet:options() end

---@class zset
---@field _VERSION string
local zset = {}

---LuaLS cannot choose a type by the options: with several fields, cast the result to zset.FieldSet.
---@param options? zset.Options|zset.FieldOptions
---@return zset.Set
function zset.new(options) end

---The result has the first set's options, but no cap, and payloads or expiry if any set has.
---@generic T: zset.AnySet
---@param sets T[]
---@param options? zset.Combine
---@return T
function zset.union(sets, options) end

---The result's options are as for a union. It costs what the smallest set costs.
---@generic T: zset.AnySet
---@param sets T[]
---@param options? zset.Combine
---@return T
function zset.intersection(sets, options) end

---The first set's entries whose members are in no other.
---@generic T: zset.AnySet
---@param sets T[]
---@return T
function zset.difference(sets) end

---Counts without building, and stops at `limit`.
---@param sets zset.AnySet[]
---@param options? {limit?: integer}
---@return integer
function zset.intersection_size(sets, options) end

---O(n).
---@param snapshot string
---@param options? {clock?: zset.Clock} A snapshot of a set with its own clock needs one.
---@return zset.Set
function zset.deserialize(snapshot, options) end

---Returns nil and a message only if the file does not exist; any other failure raises. O(n).
---@param path string
---@param options? {clock?: zset.Clock} A snapshot of a set with its own clock needs one.
---@return zset.Set? set, string? message
function zset.load(path, options) end

---A durable set, whose every change goes to that file, which is made if it is absent. Options that
---are left out come from the file. O(n).
---@param path string
---@param options? zset.OpenOptions
---@return zset.Set
function zset.open(path, options) end

return zset
