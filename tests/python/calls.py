"""Every call that takes or builds something, for the tests that try each one as things go wrong.

An entry of CALLS takes a set and a maker of arguments, and returns the call, ready to make.
"""

import operator
import pickle
from array import array
from fractions import Fraction
from functools import partial

import zset
from zset import ZSet

SIZES = {"listpack": 40, "skiplist": 300}


class Plain:
    """Makes ordinary arguments."""

    def __init__(self, members=int):
        self.members = members

    def member(self, number):
        text = f"игрок {number:04}" if number % 2 else f"player {number:04}"
        return {int: self.size(1000 + number), str: text, bytes: text.encode()}[self.members]

    def size(self, value):
        return value

    score = flag = many = size

    def pairs(self):
        return self.many([self.many([self.member(n), self.score(n / 2)]) for n in (3, 4, 900)])

    def some(self):
        return self.many([self.member(n) for n in (3, 4, 900)])

    def numbers(self):
        return self.many([self.score(n) for n in (2, 7, 3)])

    scores = numbers

    def filled(self, size, call=""):
        """A set fit for the call named: a lex range needs equal scores."""
        plain = Plain(self.members)
        entries = [(plain.member(n), 0 if "lex" in call else n // 2) for n in range(size)]
        return ZSet(entries, members=self.members)


class Index:
    def __init__(self, hook, value):
        self.hook, self.value = hook, value

    def __index__(self):
        self.hook()
        return self.value


class Float:
    __init__ = Index.__init__
    __float__ = Index.__index__


class Bool:
    __init__ = Index.__init__
    __bool__ = Index.__index__


class Hooked(Plain):
    """Makes arguments that call `hook` while they are being converted."""

    def __init__(self, hook, members=int):
        super().__init__(members)
        self.hook = hook

    def size(self, value):
        return Index(self.hook, value)

    def score(self, value):
        return Float(self.hook, float(value))

    def flag(self, value):
        return Bool(self.hook, value)

    def many(self, values):
        for value in values:
            yield value
            self.hook()


def by_score(name, **sizes):
    return lambda z, a: partial(
        getattr(z, name),
        a.score(1),
        a.score(15),
        exclude_min=a.flag(True),
        **{key: a.size(value) for key, value in sizes.items()},
    )


def by_lex(name):
    return lambda z, a: partial(
        getattr(z, name), a.member(2), a.member(30), exclude_max=a.flag(True)
    )


def of_member(name):
    return lambda z, a: partial(getattr(z, name), a.member(5))


def combining(function):
    return lambda z, a: partial(function, a.many([z, z]), weights=a.many([a.score(2), Fraction(3)]))


def by_rank(action):
    return lambda z, a: partial(action, z.items(), slice(a.size(2), a.size(30), a.size(3)))


def corners(a):
    square = [(-180, -85.05112878), (-170, -85.05112878), (-170, -80), (-180, -80)]
    return a.many([a.many([a.score(lon), a.score(lat)]) for lon, lat in square])


CONVERTING = {
    "init": lambda z, a: partial(
        z.__init__, a.pairs(), members=a.members, descending=a.flag(True), listpack_value=a.size(9)
    ),
    "setitem": lambda z, a: partial(operator.setitem, z, a.member(5), a.score(7.5)),
    "add": lambda z, a: partial(z.add, a.member(900), a.score(7.5), gt=a.flag(True)),
    "incr": lambda z, a: partial(z.incr, a.member(5), a.size(7), lt=a.flag(False)),
    "setdefault": lambda z, a: partial(z.setdefault, a.member(900), a.score(7.5)),
    "add_many": lambda z, a: partial(z.add_many, a.pairs(), gt=a.flag(True)),
    "update": lambda z, a: partial(z.update, a.pairs()),
    "get_many": lambda z, a: partial(z.get_many, a.some()),
    "add_many of columns": lambda z, a: partial(z.add_many, a.some(), a.scores(), gt=a.flag(True)),
    "incr_many": lambda z, a: partial(z.incr_many, a.some(), a.scores()),
    "incr_many by one": lambda z, a: partial(z.incr_many, a.some(), a.size(2)),
    "discard_many": lambda z, a: partial(z.discard_many, a.some()),
    "rank_many": lambda z, a: partial(z.rank_many, a.some(), dense=a.flag(True)),
    "rank_many into": lambda z, a: partial(z.rank_many, a.some(), out=array("q", [0] * 3)),
    "get_many into": lambda z, a: lambda: bytes(z.get_many(a.some(), out=array("d", [0] * 3))),
    "geo_add_many": lambda z, a: partial(z.geo_add_many, a.some(), a.numbers(), a.numbers()),
    "subset": lambda z, a: partial(z.subset, a.some()),
    **{name: of_member(name) for name in ("__getitem__", "__delitem__", "__contains__")},
    **{name: of_member(name) for name in ("get", "pop", "discard", "geo_position", "geo_hash")},
    "rank": lambda z, a: partial(z.rank, a.member(5), shared=a.flag(True)),
    "view index": lambda z, a: partial(operator.getitem, z.items(), a.size(-1)),
    "view slice": by_rank(operator.getitem),
    "view del": by_rank(operator.delitem),
    "view in": lambda z, a: partial(operator.contains, z.items(), (a.member(4), 2)),
    "range_by_score": by_score("range_by_score", offset=1, limit=20),
    "pop_by_score": by_score("pop_by_score", limit=20),
    **{name: by_score(name) for name in ("count_by_score", "remove_by_score")},
    **{name: by_lex(name) for name in ("range_by_lex", "count_by_lex", "remove_by_lex")},
    "trim": lambda z, a: partial(z.trim, a.size(5), reverse=a.flag(True)),
    "standings": lambda z, a: partial(z.standings, a.size(20), offset=a.size(2)),
    "around": lambda z, a: partial(z.around, a.member(5), a.size(10), shared=a.flag(True)),
    "page": lambda z, a: partial(z.page, a.size(6), reverse=a.flag(True)),
    "sample": lambda z, a: partial(z.sample, a.size(20), replace=a.flag(True), seed=a.size(1)),
    "dense rank": lambda z, a: partial(z.rank, a.member(5), dense=a.flag(True)),
    "sum_by_score": by_score("sum_by_score"),
    "sum_by_rank": lambda z, a: partial(z.sum_by_rank, a.size(2), a.size(-2)),
    "weighted sample": lambda z, a: partial(z.sample, a.size(5), weighted=True, seed=a.size(1)),
    "cursor": of_member("cursor"),
    "get_ttl": of_member("get_ttl"),
    "union": combining(zset.union),
    "intersection": combining(zset.intersection),
    "difference": lambda z, a: partial(zset.difference, a.many([z, a.filled(3)])),
    "intersection_size": lambda z, a: partial(
        zset.intersection_size, a.many([z, z]), limit=a.size(7)
    ),
    "geo_add": lambda z, a: partial(z.geo_add, a.member(5), lon=a.score(2), lat=a.score(48)),
    "geo_distance": lambda z, a: partial(z.geo_distance, a.member(5), a.member(8)),
    "geo_search radius": lambda z, a: partial(
        z.geo_search, member=a.member(5), radius=a.score(9), limit=a.size(20)
    ),
    "geo_search polygon": lambda z, a: partial(z.geo_search, polygon=corners(a)),
}

CALLS = CONVERTING | {
    "pop_min": lambda z, a: z.pop_min,
    "pop_max": lambda z, a: z.pop_max,
    "popitem": lambda z, a: z.popitem,
    "copy": lambda z, a: z.copy,
    "serialize": lambda z, a: z.serialize,
    "deserialize": lambda z, a: partial(ZSet.deserialize, z.serialize()),
    "reduce": lambda z, a: z.__reduce__,
    "unpickle": lambda z, a: partial(pickle.loads, pickle.dumps(z)),
    "all items": lambda z, a: partial(operator.getitem, z.items(), slice(None)),
    "from a set": lambda z, a: partial(ZSet, z, members=a.members),
    "from a dict": lambda z, a: partial(ZSet, dict(z), members=a.members),
    "from a set of another order": lambda z, a: partial(ZSet, z, members=a.members, ties="arrival"),
    "from an iterator": lambda z, a: partial(ZSet, iter(z.items()[:]), members=a.members),
    "from arrays": lambda z, a: partial(
        ZSet.from_arrays, z.keys()[:], z.values()[:], members=a.members
    ),
    "add_many of a buffer": lambda z, a: partial(z.add_many, a.some(), array("h", [2, 7, 3])),
    "update from a set": lambda z, a: partial(z.update, a.filled(50)),
    "to Arrow": lambda z, a: lambda: z.__arrow_c_stream__() and None,
    "score in values": lambda z, a: partial(operator.contains, z.values(), Fraction(2)),
    "equals a dict": lambda z, a: partial(operator.eq, z, dict(z)),
}


class Clock:
    """Counts its readings, and runs `hook` in each."""

    def __init__(self, now=1000):
        self.now, self.reads, self.hook = now, 0, None

    def __call__(self):
        self.reads += 1
        if self.hook:
            self.hook()
        return self.now


class Records(Plain):
    """Makes sets with several fields, payloads, expiry and a cap, and the arguments for them."""

    def fields(self, value):
        return self.score(value), self.size(1000)

    def payload(self, number):
        return f"имя {number}" * (1 + number % 20)

    def pairs(self):
        rows = [[self.member(n), self.fields(n % 7), self.payload(n + 9)] for n in (3, 4, 900)]
        return self.many([self.many(row) for row in rows])

    def scores(self):
        return self.many([self.fields(n) for n in (2, 7, 0)])

    def options(self):
        return {"members": self.members, "scores": (float, int), "payloads": str, "ttl": 100}

    def filled(self, size, call=""):
        """A full set, so that adding a member drops another."""
        plain = Plain(self.members)
        scores = [(0 if "lex" in call else n // 2, 1000) for n in range(size)]
        rows = [(plain.member(n), score, self.payload(n)) for n, score in enumerate(scores)]
        return ZSet(rows, **self.options(), max_size=size, clock=Clock())


class HookedRecords(Hooked, Records):
    pass


def with_payloads(make):
    return lambda z, a: partial(make(z, a), with_payloads=a.flag(True))


def writing(name, number):
    return lambda z, a: partial(
        getattr(z, name), a.member(number), a.fields(1), payload=a.payload(19), ttl=a.score(50)
    )


CONVERTING_RECORDS = {
    **{name: CONVERTING[name] for name in ("update", "get_many", "subset", "__getitem__", "pop")},
    **{name: CONVERTING[name] for name in ("__delitem__", "__contains__", "view slice", "cursor")},
    **{name: CONVERTING[name] for name in ("dense rank", "sum_by_score", "sum_by_rank", "get_ttl")},
    **{name: CONVERTING[name] for name in ("add_many of columns", "incr_many", "incr_many by one")},
    **{name: CONVERTING[name] for name in ("discard_many", "rank_many")},
    **{name: CONVERTING[name] for name in ("union", "intersection", "intersection_size")},
    **{
        name: with_payloads(CONVERTING[name])
        for name in (
            *("range_by_score", "pop_by_score", "range_by_lex", "trim", "standings", "around"),
            *("page", "sample", "weighted sample"),
        )
    },
    "add": writing("add", 900),
    "add again": writing("add", 5),
    "incr": writing("incr", 5),
    "setdefault": lambda z, a: partial(z.setdefault, a.member(900), a.fields(1)),
    "add_many": lambda z, a: partial(z.add_many, a.pairs(), ttl=a.score(50)),
    "get_payload": of_member("get_payload"),
    "set_payload": lambda z, a: partial(z.set_payload, a.member(5), a.payload(19)),
    "set_ttl": lambda z, a: partial(z.set_ttl, a.member(5), a.score(50)),
    "a bound of fields": lambda z, a: partial(z.remove_by_score, a.fields(1), [a.score(3)]),
}

RECORD_CALLS = CONVERTING_RECORDS | {
    **{name: with_payloads(CALLS[name]) for name in ("pop_min", "pop_max")},
    **{name: CALLS[name] for name in ("popitem", "copy", "all items", "to Arrow")},
    "page before": lambda z, a: partial(z.page, 5, before=z.cursor(Plain(a.members).member(9))),
    "first of a loop": lambda z, a: partial(next, iter(z.items())),
    "score in values": lambda z, a: partial(operator.contains, z.values(), (0, 1000)),
    "from a set": lambda z, a: partial(ZSet, z, **a.options()),
}


def outcome(call):
    """What a call returns, or the type of what it raises."""
    try:
        return call()
    except (LookupError, OverflowError, TypeError, ValueError, RuntimeError) as error:
        return type(error)
