"""Asks a real Redis for the answer to a step, in plain commands."""

from dataclasses import dataclass

import redis

from conformance.runner import ALGEBRA, fill_entries, flatten, pairs
from conformance.vectors import Near

ERROR = [b"error"]
SCRATCH = "(scratch)"


class Unsupported(Exception):
    """Redis has no such call or option."""


@dataclass(frozen=True)
class Key:
    name: str
    descending: bool

    def descends(self, reverse):
        """Whether the direction asked goes from high scores to low."""
        return self.descending != reverse


def words(**flags):
    return [name.upper() for name, given in flags.items() if given]


def entries_of(reply):
    return [(member, float(score)) for member, score in pairs(flatten(reply))]


def score_of(reply):
    return None if reply is None else float(reply)


def score_bounds(min, max, exclude_min=False, exclude_max=False):
    return ["(" * exclude_min + repr(min), "(" * exclude_max + repr(max)]


def lex_bounds(min=None, max=None, exclude_min=False, exclude_max=False, prefix=None):
    def bound(member, exclude, open_end):
        return open_end if member is None else (b"(" if exclude else b"[") + member

    if prefix is not None:
        raise Unsupported
    return [bound(min, exclude_min, "-"), bound(max, exclude_max, "+")]


class RedisOracle:
    """`choose` picks one of the commands that can ask the same question."""

    def __init__(self, socket_path, choose=lambda spellings: spellings[0]):
        self.connection = redis.UnixDomainSocketConnection(socket_path, protocol=2)
        self.choose = choose
        self.keys = {}
        self.commands_sent = set()

    def close(self):
        self.connection.disconnect()

    def ask(self, *command):
        self.connection.send_command(*command)
        reply = self.connection.read_response()
        self.commands_sent.add(command[0])
        return reply

    def store(self, name, entries, descending=False):
        self.keys[name] = Key(name, descending)
        self.ask("DEL", name)
        if entries:
            self.do_add_many(self.keys[name], *flatten(entries))

    def forget_keys(self):
        self.ask("DEL", SCRATCH, *self.keys)
        self.keys.clear()

    def scan(self, name):
        """Every entry, as a dict."""
        cursor, found = 0, {}
        while cursor != b"0":
            cursor, reply = self.ask("ZSCAN", name, cursor)
            found.update(entries_of(reply))
        return found

    def perform(self, step):
        """Redis's answer, which is ERROR for any error. May raise Unsupported."""
        if not step.is_plain:
            raise Unsupported
        options = {
            name: values if name in ("weights", "polygon", "by") else values[0] if values else True
            for name, values in step.options.items()
        }
        try:
            return flatten(self._dispatch(step, options))
        except redis.ResponseError:
            return ERROR

    def _dispatch(self, step, options):
        if step.call == "new" and set(step.options) <= {"descending", "members"}:
            self.store(step.into, [], "descending" in options)
            return []
        if not hasattr(self, f"do_{step.call}"):
            raise Unsupported
        count = len(step.arguments) if step.call in ALGEBRA else 1
        names = [name.decode() for name in step.arguments[:count]]
        if not all(name in self.keys for name in names):
            raise Unsupported
        keys = [self.keys[name] for name in names]
        into = [step.into] if step.into else []
        result = getattr(self, f"do_{step.call}")(*into, *keys, *step.arguments[count:], **options)
        if step.into:
            self.keys[step.into] = Key(step.into, keys[0].descending)
            return []
        return result

    def _count_changes(self, command, key, flags, arguments):
        before = self.do_size(key)
        changed = self.ask(command, key.name, *words(**flags), "CH", *arguments)
        added = self.do_size(key) - before
        return added, changed - added

    @staticmethod
    def _outcome(added, updated):
        return "added" if added else "updated" if updated else "unchanged"

    # Members

    def do_add_many(self, key, *values, **flags):
        if not values:
            raise Unsupported
        return self._count_changes("ZADD", key, flags, flatten([e[::-1] for e in pairs(values)]))

    def do_add(self, key, member, score, **flags):
        return self._outcome(*self.do_add_many(key, member, score, **flags))

    def do_fill(self, key, count, **shape):
        entries = [(b"m%04d" % i, score) for i, score in fill_entries(count, **shape)]
        return self.do_add_many(key, *flatten(entries))

    def do_incr(self, key, member, by, **flags):
        if flags:
            return score_of(self.ask("ZADD", key.name, *words(**flags), "INCR", by, member))
        return score_of(self.ask("ZINCRBY", key.name, by, member))

    def do_incr_many(self, key, *members, by=(1,)):
        try:
            for member, increment in zip(
                members, by * len(members) if len(by) == 1 else by, strict=True
            ):
                self.do_incr(key, member, increment)
        except (redis.ResponseError, ValueError) as error:
            raise Unsupported from error  # Redis would keep the increments that came before
        return []

    def do_score(self, key, member):
        return score_of(self.ask("ZSCORE", key.name, member))

    def do_scores(self, key, *members):
        return [*map(score_of, self.ask("ZMSCORE", key.name, *members))] if members else []

    def do_size(self, key):
        return self.ask("ZCARD", key.name)

    def do_remove(self, key, member):
        return bool(self.ask("ZREM", key.name, member))

    def do_rank(self, key, member, reverse=False, shared=False):
        if shared:
            raise Unsupported
        return self.ask("ZREVRANK" if key.descends(reverse) else "ZRANK", key.name, member)

    def do_remove_many(self, key, *members):
        return self.ask("ZREM", key.name, *members) if members else 0

    def do_ranks(self, key, *members, **options):
        return [self.do_rank(key, member, **options) for member in members]

    def do_encoding(self, key):
        if not self.do_size(key):
            raise Unsupported  # Redis keeps no empty set
        return self.ask("OBJECT", "ENCODING", key.name)

    def do_sample(self, key, count, replace=False, seed=None):
        members = self.ask("ZRANDMEMBER", key.name, -count if replace else count)
        return len(members), len(set(members))

    # Ranges

    def _read(self, key, reverse, bounds, by=(), offset=0, limit=None):
        falls = key.descends(reverse)
        bounds = bounds[::-1] if by and falls else bounds
        window = ["LIMIT", offset, -1 if limit is None else limit] if by else []
        older = "".join(["Z", "REV" * falls, "RANGE", *by])
        unified = [key.name, *bounds, *by, *words(rev=falls), *window]
        match self.choose(["ZRANGE", "ZRANGESTORE", "older"]):
            case "ZRANGE":
                members = self.ask("ZRANGE", *unified)
            case "ZRANGESTORE":
                self.ask("ZRANGESTORE", SCRATCH, *unified)
                members = self.ask("ZRANGE", SCRATCH, 0, -1, *words(rev=falls))
            case _:
                members = self.ask(older, key.name, *bounds, *window)
        return list(zip(members, self.do_scores(key, *members), strict=True))

    def do_range(self, key, first, last, reverse=False):
        return self._read(key, reverse, [first, last])

    def do_at(self, key, rank, reverse=False):
        return self.do_range(key, rank, rank, reverse) or None

    def do_remove_range(self, key, first, last, reverse=False):
        ranks = (-1 - last, -1 - first) if key.descends(reverse) else (first, last)
        return self.ask("ZREMRANGEBYRANK", key.name, *ranks)

    def do_trim(self, key, size, reverse=False):
        entries = self.do_range(key, size, -1, reverse)
        self.do_remove_range(key, size, -1, reverse)
        return entries

    def do_range_by_score(self, key, min, max, reverse=False, offset=0, limit=None, **ends):
        return self._read(key, reverse, score_bounds(min, max, **ends), ["BYSCORE"], offset, limit)

    def do_count_by_score(self, key, min, max, **ends):
        return self.ask("ZCOUNT", key.name, *score_bounds(min, max, **ends))

    def do_remove_by_score(self, key, min, max, **ends):
        return self.ask("ZREMRANGEBYSCORE", key.name, *score_bounds(min, max, **ends))

    def do_range_by_lex(self, key, reverse=False, offset=0, limit=None, **ends):
        return self._read(key, reverse, lex_bounds(**ends), ["BYLEX"], offset, limit)

    def do_count_by_lex(self, key, **ends):
        return self.ask("ZLEXCOUNT", key.name, *lex_bounds(**ends))

    def do_remove_by_lex(self, key, **ends):
        return self.ask("ZREMRANGEBYLEX", key.name, *lex_bounds(**ends))

    # Popping

    def _pop(self, key, end, count):
        spellings = [f"ZPOP{end}"]
        if count and self.do_size(key):  # or else the others would fail, or wait
            spellings += ["ZMPOP", "BZMPOP"] + [f"BZPOP{end}"] * (count == 1)
        match command := self.choose(spellings):
            case "ZMPOP":
                return entries_of(self.ask(command, 1, key.name, end, "COUNT", count)[1])
            case "BZMPOP":
                return entries_of(self.ask(command, 1, 1, key.name, end, "COUNT", count)[1])
            case "BZPOPMIN" | "BZPOPMAX":
                return entries_of(self.ask(command, key.name, 1)[1:])
        return entries_of(self.ask(command, key.name, count))

    def do_pop_min(self, key):
        return self._pop(key, "MIN", 1) or None

    def do_pop_max(self, key):
        return self._pop(key, "MAX", 1) or None

    def do_pop_by_score(self, key, min, max, reverse=False, limit=None, **ends):
        if score_bounds(min, max, **ends) == ["-inf", "inf"] and limit is not None:
            return self._pop(key, "MAX" if key.descends(reverse) else "MIN", limit)
        entries = self.do_range_by_score(key, min, max, reverse, limit=limit, **ends)
        for member, _ in entries:
            self.do_remove(key, member)
        return entries

    # Algebra

    def _combine(self, command, into, keys, weights=None, aggregate=None):
        arguments = [len(keys), *(key.name for key in keys)]
        arguments += ["WEIGHTS", *weights] if weights else []
        arguments += ["AGGREGATE", aggregate] if aggregate else []
        if self.choose(["STORE", "reply"]) == "STORE":
            self.ask(f"{command}STORE", into, *arguments)
        else:
            self.store(into, entries_of(self.ask(command, *arguments, "WITHSCORES")))

    def do_union(self, into, *keys, **options):
        self._combine("ZUNION", into, keys, **options)

    def do_intersection(self, into, *keys, **options):
        self._combine("ZINTER", into, keys, **options)

    def do_difference(self, into, *keys):
        self._combine("ZDIFF", into, keys)

    def do_intersection_size(self, *keys, limit=0):
        return self.ask("ZINTERCARD", len(keys), *(key.name for key in keys), "LIMIT", limit)

    def do_subset(self, into, key, *members):
        self.ask("DEL", SCRATCH)
        for member in members:
            self.ask("SADD", SCRATCH, member)
        self._combine("ZINTER", into, [key, Key(SCRATCH, False)], weights=[1, 0])

    # GEO. Redis returns distances to four decimals.

    def do_geo_add(self, key, member, lon, lat, **flags):
        return self._outcome(*self._count_changes("GEOADD", key, flags, [lon, lat, member]))

    def do_geo_add_many(self, key, *values, **flags):
        places = zip(values[1::3], values[2::3], values[::3], strict=True)
        return self._count_changes("GEOADD", key, flags, flatten(list(places)))

    def do_geo_position(self, key, member):
        (position,) = self.ask("GEOPOS", key.name, member)
        return position and [Near(float(degrees), 12) for degrees in position]

    def do_geo_hash(self, key, member):
        return self.ask("GEOHASH", key.name, member)

    def do_geo_distance(self, key, a, b, unit="m"):
        reply = self.ask("GEODIST", key.name, a, b, unit)
        return reply and Near(float(reply), 4)

    def do_geo_search(self, key, unit="m", limit=None, reverse=False, **query):
        def given(*names):
            return [query[name] for name in names if name in query]

        point, member = given("lon", "lat"), given("member")
        radius, box = given("radius"), given("width", "height")
        if not (radius or box):
            raise Unsupported
        order = ["DESC" if reverse else "ASC", *([] if limit is None else ["COUNT", limit])]
        search = [*words(fromlonlat=point), *point, *words(frommember=member), *member]
        search += [*words(byradius=radius, bybox=box), *radius, *box, unit, *order]
        older = "GEORADIUSBYMEMBER" if member else "GEORADIUS"
        spellings = ["GEOSEARCH", "GEOSEARCHSTORE"] + [older, f"{older}_RO"] * len(radius)
        match command := self.choose(spellings):
            case "GEOSEARCH":
                reply = self.ask(command, key.name, *search, "WITHDIST")
            case "GEOSEARCHSTORE":
                self.ask(command, SCRATCH, key.name, *search, "STOREDIST")
                reply = self.ask("ZRANGE", SCRATCH, 0, -1, *words(rev=reverse), "WITHSCORES")
            case _:
                arguments = [*point, *member, *radius, unit, *order, "WITHDIST"]
                reply = self.ask(command, key.name, *arguments)
        return [(member, Near(distance, 4)) for member, distance in entries_of(reply)]
