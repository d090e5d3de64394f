"""RedisZSet against ZSet on seeded random calls: the same answers and the same errors."""

import itertools
import math
import operator
import random
from fractions import Fraction

import numpy
import pytest
import redis
from zset import ZSet
from zset.redis import RedisZSet

STEPS = 1500
MEMBERS = {
    str: [
        "",
        "a",
        "a\0",
        "ab",
        "b",
        "B",
        "10",
        "9",
        "-",
        "+",
        "[",
        "(a",
        "мир",
        "мост",
        '"\\/\n',
        "😀",
    ],
    bytes: [
        b"",
        b"\0",
        b"a",
        b"a\xff",
        b"a\xff\xff",
        b"b",
        b"\x80",
        b"\xff",
        b"\xff\xff",
        b"\\u00e9",
    ],
    int: [-(2**63), -10, -9, -1, 0, 1, 9, 10, 255, 256, 2**53 + 1, 2**63 - 1],
}
ODD_MEMBERS = ["a", b"a", bytearray(b"a"), 1, 1.0, 1.5, True, None, 2**63, "\ud800", numpy.int64(9)]
ODD_SCORES = [-0.0, 0.1, 1 / 3, 5e-324, 1.7976931348623157e308, math.inf, -math.inf, math.nan]
ODD_SCORES += [2**53, 2**53 - 1, -(2**53), 2**53 + 1, 2.0**53 + 2, 2**53 + 3, -(2**53) - 1]
ODD_SCORES += [2**63 - 1, 2.0**63, 2**64, "1", None, True, Fraction(1, 2), numpy.float32(0.1)]
ODD_SCORES += [Fraction(2**53 + 1), Fraction(2**54 + 3, 2), numpy.int64(2**53 + 1)]
ODD_COUNTS = [-1, 2**31, 2**63 - 1, 2**70, -(2**70), 1.0, True, None, numpy.int8(2)]


class Calls:
    """Random calls, as a function of a set, its arguments and its keywords."""

    def __init__(self, seed, members):
        self.rng, self.members = random.Random(seed), members
        self.cursors = [None, "", "nonsense"]
        self.top_score = 0

    def either(self, usual, odd, chance=0.1):
        return self.rng.choice(odd) if self.rng.random() < chance else usual

    def member(self):
        return self.either(self.rng.choice(MEMBERS[self.members]), ODD_MEMBERS, 0.03)

    def score(self):
        return self.either(self.rng.randint(0, self.top_score), ODD_SCORES, self.top_score / 16)

    def count(self):
        return self.either(self.rng.randrange(8), ODD_COUNTS)

    def rank(self):
        return self.either(self.rng.randint(-12, 12), ODD_COUNTS)

    def ranks(self):
        ends = (self.either(self.rank(), [None], 0.3) for _ in range(2))
        return self.either(
            slice(*ends, self.either(None, [-3, -1, 0, 2, 2**70], 0.4)), [self.rank()], 0.3
        )

    def several(self, make):
        return [make() for _ in range(self.rng.randrange(12))]

    def entries(self):
        return self.several(lambda: (self.member(), self.score()))

    def flags(self, names):
        return {name: True for name in names.split() if self.rng.random() < 0.25}

    def some(self, **makers):
        return {name: make() for name, make in makers.items() if self.rng.random() < 0.5}

    def bounded(self, name, bound, **more):
        flags = "exclude_min exclude_max" + (" reverse" if "limit" in more else "")
        if self.rng.random() < 0.3:
            return name, [bound() for _ in range(self.either(2, [1]))], self.flags(flags)
        return name, [], self.some(min=bound, max=bound, **more) | self.flags(flags)

    def on_view(self, action, *arguments):
        name, flags = self.rng.choice(["keys", "values", "items"]), self.flags("reverse")
        return (
            lambda z, *_: action(getattr(z, name)(**flags), *arguments),
            [name, action, *arguments],
            {},
        )

    def __next__(self):
        member, score, count, flags = self.member, self.score, self.count, self.flags
        window = {"offset": count, "limit": count}
        after = {"after": self.rng.choice(self.cursors[-6:])}
        calls = [
            lambda: ("add", [member(), score()], flags("nx xx gt lt")),
            lambda: ("add_many", [self.entries()], flags("nx xx gt lt")),
            lambda: ("add_many", [self.entries()], {}),
            lambda: ("update", [self.entries()], {}),
            lambda: ("incr", [member(), score()], flags("nx xx gt lt")),
            lambda: ("incr", [member(), score()], {}),
            lambda: (
                self.rng.choice(["__setitem__", "setdefault", "pop", "get"]),
                [member(), score()],
                {},
            ),
            lambda: (
                self.rng.choice(["__getitem__", "__delitem__", "__contains__"]),
                [member()],
                {},
            ),
            lambda: (self.rng.choice(["get", "pop", "discard", "setdefault"]), [member()], {}),
            lambda: (self.rng.choice(["get_many", "subset"]), [self.several(member)], {}),
            lambda: (
                self.rng.choice(["pop_min", "pop_max", "popitem", "copy", "serialize"]),
                [],
                {},
            ),
            lambda: ("rank", [member()], flags("reverse shared")),
            lambda: ("standings", [count()], self.some(offset=count) | flags("reverse shared")),
            lambda: ("around", [member(), count()], flags("reverse shared")),
            lambda: ("page", [count()], after | flags("reverse")),
            lambda: ("sample", [self.rng.randint(-1, 20)], {"seed": 7} | flags("replace")),
            lambda: ("trim", [count()], flags("reverse")),
            lambda: self.bounded("range_by_score", score, **window),
            lambda: self.bounded("pop_by_score", score, limit=count),
            lambda: self.bounded(self.rng.choice(["count_by_score", "remove_by_score"]), score),
            lambda: self.bounded("range_by_lex", member, prefix=member, **window),
            lambda: self.bounded(
                self.rng.choice(["count_by_lex", "remove_by_lex"]), member, prefix=member
            ),
            lambda: self.on_view(operator.getitem, self.ranks()),
            lambda: self.on_view(operator.delitem, self.ranks()),
            lambda: self.on_view(self.rng.choice([list, len, lambda view: list(reversed(view))])),
            lambda: self.on_view(
                operator.contains, self.rng.choice([member(), score(), (member(), score())])
            ),
        ]
        return self.rng.choice(calls)()


def answer(z, call, arguments, keywords):
    """What a call returns, or the type of what it raises and a ValueError's words."""
    try:
        result = call(z, *arguments) if callable(call) else getattr(z, call)(*arguments, **keywords)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        return type(error), str(error) if isinstance(error, ValueError) else None
    return result.items()[:] if isinstance(result, ZSet) else result


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("members", [str, bytes, int])
@pytest.mark.parametrize(("protocol", "decodes"), list(itertools.product([2, 3], [False, True])))
def test_random_calls(redis_socket, protocol, decodes, members, descending):
    options = {"members": members, "descending": descending}
    calls = Calls(f"{protocol} {decodes} {options}", members)
    with redis.Redis(
        unix_socket_path=redis_socket, protocol=protocol, decode_responses=decodes
    ) as client:
        local, remote = ZSet(**options), RedisZSet(client, "random", **options)
        for step in range(STEPS):
            if step % 250 == 0:  # lex ranges need a spell of equal scores
                calls.top_score = 4 if step % 750 else 0
                local.clear()
                remote.clear()
            call = next(calls)
            expected = answer(local, *call)
            assert repr(answer(remote, *call)) == repr(expected), (step, call)
            assert repr(remote.items()[:]) == repr(local.items()[:]), (step, call)
            if call[0] == "page" and isinstance(expected[0], list):
                calls.cursors.append(expected[1])


def place(rng):
    """Anywhere, in a town, or at the edges, where GEOSEARCH goes wrong."""
    lon = rng.choice(
        [rng.uniform(-180, 180), rng.gauss(13, 0.05), rng.gauss(180, 1), rng.gauss(-180, 1)]
    )
    lat = rng.choice(
        [rng.uniform(-85, 85), rng.gauss(52, 0.05), rng.gauss(85, 1), rng.gauss(-85, 1)]
    )
    return {"lon": max(-180, min(lon, 180)), "lat": max(-85.05112878, min(lat, 85.05112878))}


def geo_query(rng):
    def size():
        return rng.choice([0, -1, math.inf, *(10 ** rng.uniform(0, 4.5) for _ in range(17))])

    def corners():
        near, spread = place(rng), rng.choice([0.1, 5, 100])
        lons = ((near["lon"] + rng.uniform(-spread, spread) + 180) % 360 - 180 for _ in range(4))
        return [
            (lon, max(-85, min(near["lat"] + rng.uniform(-spread, spread), 85))) for lon in lons
        ]

    centre = rng.choice([place(rng), place(rng), {"member": rng.randrange(-9, 2100)}, {}])
    shape = rng.choice(
        [{"radius": size()}, {"width": size(), "height": size()}, {"polygon": corners()}, {}]
    )
    limit = rng.choice([{}, {"limit": rng.choice([0, 1, 5, 100, 10**9])}])
    return (
        centre
        | shape
        | limit
        | {"unit": rng.choice(["km", "KM", "mi", "m"]), "reverse": rng.random() < 0.2}
    )


def test_random_geo_calls(redis_socket):
    rng = random.Random(3)
    with redis.Redis(unix_socket_path=redis_socket) as client:
        local, remote = ZSet(members=int), RedisZSet(client, "places", members=int)
        for member in range(2000):
            local.geo_add(member, **place(rng))
        local.update({-1: -5, -2: 2.0**54, -3: 0.5, -4: 2.0**54 - 2, -5: math.inf})
        remote.upload(local)
        for step in range(STEPS // 3):
            a, b = rng.randrange(-9, 2100), rng.randrange(-9, 2100)
            for call in [
                ("geo_add", [a], place(rng) | {"nx": rng.random() < 0.2, "xx": rng.random() < 0.2}),
                (rng.choice(["geo_position", "geo_hash"]), [b], {}),
                ("geo_distance", [a, b], {"unit": rng.choice(["ft", "km", "league"])}),
                ("geo_search", [], geo_query(rng)),
            ]:
                assert answer(remote, *call) == answer(local, *call), (step, call)
