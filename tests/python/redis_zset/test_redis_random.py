"""RedisZSet and AsyncRedisZSet against ZSet on seeded random calls: the same answers and errors.

$REDIS_SEEDS sets how many sets of options each kind of client gets.
"""

import math
import operator
import os
import random
from datetime import timedelta
from fractions import Fraction
from functools import partial

import numpy
import pytest
from redis_clients import FUTURE, connect, server_clock, sets_on
from zset import ZSet

STEPS, SEEDS = 300, int(os.environ.get("REDIS_SEEDS", "12"))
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
MEMBERS[int].append(int.from_bytes(b"12345678", "big") - 2**63)
ODD_MEMBERS = ["a", b"a", bytearray(b"a"), 1, 1.0, 1.5, True, None, 2**63, "\ud800", numpy.int64(9)]
ODD_SCORES = [-0.0, 0.1, 1 / 3, 5e-324, 1.7976931348623157e308, math.inf, -math.inf, math.nan]
ODD_SCORES += [2**53, 2**53 - 1, -(2**53), 2**53 + 1, 2.0**53 + 2, 2**53 + 3, -(2**53) - 1]
ODD_SCORES += [2**63 - 1, 2.0**63, 2**64, "1", None, True, Fraction(1, 2), numpy.float32(0.1)]
ODD_SCORES += [Fraction(2**53 + 1), Fraction(2**54 + 3, 2), numpy.int64(2**53 + 1)]
ODD_SCORES += [2**62, -(2**63), 2**32 - 1, -(2**32), -1, -2.5, (1,), [1, 2], ()]
ODD_TTLS = [0, -1, math.inf, -math.inf, math.nan, "1", timedelta(seconds=3)]
PAYLOADS = {str: ["", "Tom", "мир" * 99], bytes: [b"", b"\xff\0", bytearray(b"+")], None: [None]}
ODD_COUNTS = [-1, 2**31, 2**63 - 1, 2**70, -(2**70), 1.0, True, None, numpy.int8(2)]


class Calls:
    """Random calls, as a function of a set, its arguments and its keywords."""

    def __init__(self, rng, z, has_views):
        self.rng, self.z, self.members, self.has_views = rng, z, z.members, has_views
        self.fields = len(z.scores) if isinstance(z.scores, tuple) else 1
        self.cursors = [None, "", "nonsense"]
        self.top_score = 0

    def either(self, usual, odd, chance=0.1):
        return self.rng.choice(odd) if self.rng.random() < chance else usual

    def member(self):
        return self.either(self.rng.choice(MEMBERS[self.members]), ODD_MEMBERS, 0.03)

    def field(self):
        odds = self.top_score / 16 / self.fields
        return self.either(self.rng.randint(0, self.top_score), ODD_SCORES, odds)

    def score(self):
        fields = tuple(self.field() for _ in range(self.fields))
        return self.either(fields, fields, 0.05) if self.fields > 1 else fields[0]

    def bound(self):
        score = self.score()
        is_cut = self.fields > 1 and isinstance(score, tuple)
        return score[: self.rng.randint(0, self.fields)] if is_cut else score

    def payload(self):
        return self.either(self.rng.choice(PAYLOADS[self.z.payloads]), [None, 1, "a", b"a"])

    def ttl(self):
        return self.either(self.rng.randint(1, 40) / 4, ODD_TTLS, 0.2)

    def extras(self, *names):
        """Mostly those that the set allows."""
        allowed = {"payload": self.z.payloads, "ttl": self.z.ttl}
        odds = {name: 0.5 if allowed[name] else 0.02 for name in names}
        return {name: getattr(self, name)() for name in names if self.rng.random() < odds[name]}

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
        return self.several(lambda: (self.member(), self.score(), *self.extras("payload").values()))

    def flags(self, names):
        odds = {"with_payloads": 0.5 if self.z.payloads else 0.02}
        return {name: True for name in names.split() if self.rng.random() < odds.get(name, 0.25)}

    def some(self, **makers):
        return {name: make() for name, make in makers.items() if self.rng.random() < 0.5}

    def bounded(self, name, bound, **more):
        rows = " reverse with_payloads" if self.z.payloads else " reverse"
        flags = "exclude_min exclude_max" + (rows if "limit" in more else "")
        if self.rng.random() < 0.3:
            return name, [bound() for _ in range(self.either(2, [1]))], self.flags(flags)
        return name, [], self.some(min=bound, max=bound, **more) | self.flags(flags)

    def on_view(self, action, *arguments):
        name, flags = self.rng.choice(["keys", "values", "items"]), self.flags("reverse")
        if not self.has_views:
            name, arguments = "items", [slice(self.rng.randint(-12, 12), self.rng.randint(-12, 12))]
            action = operator.delitem if action is operator.delitem else operator.getitem
        return (
            lambda z, *_: action(getattr(z, name)(**flags), *arguments),
            [name, action, *arguments],
            {},
        )

    def __next__(self):
        member, score, count, flags = self.member, self.score, self.count, self.flags
        window = {"offset": count, "limit": count}
        cursor = {self.rng.choice(["after", "before"]): self.rng.choice(self.cursors[-6:])}
        extras, ranking = self.extras("payload", "ttl"), "reverse shared dense"
        rows = f"{ranking} with_payloads"
        calls = [
            lambda: ("add", [member(), score()], flags("nx xx gt lt") | extras),
            lambda: ("add_many", [self.entries()], flags("nx xx gt lt") | self.extras("ttl")),
            lambda: ("add_many", [self.entries()], {}),
            lambda: ("update", [self.entries()], {}),
            lambda: ("incr", [member(), score()], flags("nx xx gt lt") | extras),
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
                self.rng.choice(["popitem", "copy"]),
                [],
                {},
            ),
            lambda: (self.rng.choice(["pop_min", "pop_max"]), [], flags("with_payloads")),
            lambda: (self.rng.choice(["get_payload", "get_ttl"]), [member()], {}),
            lambda: ("set_payload", [member(), self.payload()], {}),
            lambda: ("set_ttl", [member(), self.ttl()], {}),
            lambda: ("cursor", [member()], flags("reverse")),
            lambda: ("sum_by_rank", [self.rank(), self.rank()], flags("reverse")),
            lambda: (add_columns, [self.several(lambda: (member(), score()))], flags("nx gt")),
            lambda: (incr_many, [self.several(lambda: (member(), score()))], self.extras("ttl")),
            lambda: ("incr_many", [self.several(member), score()], {}),
            lambda: ("discard_many", [self.several(member)[:3]], {}),
            lambda: ("rank_many", [self.several(member)], flags(ranking)),
            lambda: ("rank", [member()], flags(ranking)),
            lambda: ("standings", [count()], self.some(offset=count) | flags(rows)),
            lambda: ("around", [member(), count()], flags(rows)),
            lambda: ("page", [count()], cursor | flags("reverse with_payloads")),
            lambda: (
                "sample",
                [self.rng.randint(-1, 20)],
                {"seed": 7} | flags("replace weighted with_payloads"),
            ),
            lambda: ("trim", [count()], flags("reverse with_payloads")),
            lambda: self.bounded("range_by_score", self.bound, **window),
            lambda: self.bounded("pop_by_score", self.bound, limit=count),
            lambda: self.bounded(
                self.rng.choice(["count_by_score", "remove_by_score", "sum_by_score"]), self.bound
            ),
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


def in_columns(name, z, rows, **keywords):
    return getattr(z, name)((row[0] for row in rows), [row[1] for row in rows], **keywords)


add_columns, incr_many = partial(in_columns, "add_many"), partial(in_columns, "incr_many")


def contents(z):
    return z.range_by_score(with_payloads=z.payloads is not None)


def answer(z, call, arguments, keywords):
    """What a call returns, or the type of what it raises and a ValueError's words."""
    try:
        result = (partial(call, z) if callable(call) else getattr(z, call))(*arguments, **keywords)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        if call in (incr_many, "incr_many"):  # of several bad rows, either may be the one named
            return Exception, None
        return type(error), str(error) if isinstance(error, ValueError) else None
    return contents(result) if isinstance(result, ZSet) else result


def draw_options(rng, number):
    """Each option alone, and then any together."""
    kinds = [rng.choice([int, float]) for _ in range(rng.choice([2, 2, 3, 8]))]
    choices = [
        {},
        {"scores": int},
        {"ties": "arrival"},
        {"scores": tuple(kinds), "descending": tuple(rng.random() < 0.5 for _ in kinds)},
        {"payloads": rng.choice([str, bytes])},
        {"ttl": rng.choice([5, math.inf])},
        {"max_size": rng.choice([1, 3, 6])},
    ]
    options = {"members": rng.choice([str, bytes, int]), "descending": rng.random() < 0.5}
    for choice in choices[number : number + 1] or [c for c in choices if rng.random() < 0.7]:
        options |= choice
    return options


def compare_calls(rng, remote, options, has_views):
    now = FUTURE
    local = ZSet(**options, clock=lambda: now) if "ttl" in options else ZSet(**options)
    calls, fresh = Calls(rng, local, has_views), local.copy()
    with server_clock(lambda: now):
        for step in range(STEPS):
            if step % 100 == 0:  # lex ranges need a spell of equal scores
                calls.top_score = 4 if step else 0
            now += 2 * (rng.random() < 0.1)
            if not local:  # an empty set has no keys, so its arrival numbers start again
                local = fresh.copy()
            call = next(calls)
            expected, where = answer(local, *call), (options, step, call)
            if call[0] == "copy" and "ttl" not in options and local:
                assert remote.serialize() == local.serialize(), where
            assert repr(answer(remote, *call)) == repr(expected), where
            assert repr(contents(remote)) == repr(contents(local)), where
            if call[0] == "page" and isinstance(expected[0], list):
                calls.cursors.append(expected[1])
            elif call[0] == "cursor" and isinstance(expected, str):
                calls.cursors.append(expected)


def test_random_calls(redis_url, is_async):
    for number in range(SEEDS):
        rng = random.Random(f"{redis_url[:4]} {is_async} {number}")
        options = draw_options(rng, number)
        client_options = {"protocol": 2 + number % 2, "decode_responses": rng.random() < 0.5}
        with sets_on(redis_url, is_async, **client_options) as new_set:
            remote = new_set(f"random:{number}", **options)
            compare_calls(rng, remote, options, has_views=not is_async)
            remote.remove_by_score()
    with connect(redis_url) as client:
        assert list(client.scan_iter()) == []


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("members", [str, bytes, int])
def test_random_calls_on_an_ordinary_sorted_set(redis_socket, members, descending):
    options = {"members": members, "descending": descending}
    with sets_on(f"unix://{redis_socket}", protocol=2 + descending) as new_set:
        remote = new_set("ordinary", **options)
        remote.clear()
        compare_calls(random.Random(str(options)), remote, options, has_views=True)


@pytest.mark.parametrize("options", [{}, {"ties": "arrival", "ttl": math.inf}], ids=str)
def test_reads_of_a_large_set(redis_socket, options):
    """Past a chunk of entries, and with more expired members among them than a read may skip."""
    rng, now = random.Random(5), FUTURE
    local = ZSet(members=int, **options, **({"clock": lambda: now} if options else {}))
    rows = [(member, int(rng.expovariate(0.002)) * (member % 3 > 0)) for member in range(4000)]
    with sets_on(f"unix://{redis_socket}") as new_set, server_clock(lambda: now):
        remote = new_set(f"large {options}", members=int, **options)
        for z in local, remote:
            z.add_many(rows)
            for number, count in enumerate([60, 30, 2500] if options else []):
                z.add_many(rows[number::3][:count], ttl=number + 1)
        for _ in range(4 if options else 1):
            members, reverse = rng.sample(range(4100), 20), rng.random() < 0.5
            for call in [
                ("rank_many", [members], {"dense": True, "reverse": reverse}),
                ("rank_many", [members], {"shared": True, "reverse": reverse}),
                ("standings", [1500], {"offset": 900, "dense": True, "reverse": reverse}),
                ("range_by_score", [3, 700], {"offset": 7, "reverse": reverse}),
                ("sum_by_rank", [5, -5], {}),
                ("copy", [], {}),
            ]:
                assert answer(remote, *call) == answer(local, *call), call
            now += 1
        assert remote.trim(10) == local.trim(10)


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


@pytest.mark.parametrize(
    ("options", "is_async"), [({}, False), ({"scores": int, "payloads": str}, True)], ids=str
)
def test_random_geo_calls(redis_socket, options, is_async):
    rng = random.Random(3)
    with sets_on(f"unix://{redis_socket}", is_async) as new_set:
        local, remote = ZSet(members=int, **options), new_set("places", members=int, **options)
        remote.upload(local)
        places = [place(rng) for _ in range(2000)]
        for member, point in enumerate(places):
            local.geo_add(member, **point)
        columns = ([point[name] for point in places] for name in ("lon", "lat"))
        assert remote.geo_add_many(range(2000), *columns) == (2000, 0)
        for z in local, remote:
            z.update({-1: -5, -2: 2.0**54, -4: 2.0**54 - 2})
            z.update({} if options else {-3: 0.5, -5: math.inf})
        for step in range(STEPS):
            a, b = rng.randrange(-9, 2100), rng.randrange(-9, 2100)
            flags = {"nx": rng.random() < 0.2, "xx": rng.random() < 0.2}
            for call in [
                ("geo_add", [a], place(rng) | flags | ({"payload": str(a)} if options else {})),
                (rng.choice(["geo_position", "geo_hash"]), [b], {}),
                ("geo_distance", [a, b], {"unit": rng.choice(["ft", "km", "league"])}),
                ("geo_search", [], geo_query(rng) | {"with_payloads": step % 9 == 0}),
            ]:
                assert answer(remote, *call) == answer(local, *call), (step, call)
