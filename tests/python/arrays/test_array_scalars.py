"""Every kind of single value from NumPy, pandas, Polars and Arrow, in every role.

Each must act exactly as the Python value that it stands for, or, if there is none, be rejected.
"""

import math
import reprlib
import time
from contextlib import nullcontext
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pytest
import redis
import zset
from calls import outcome
from zset import ZSet
from zset.queue import AsyncDelayQueue, DelayQueue
from zset.redis import RedisZSet

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as"]
ARROW_UNITS = ["s", "ms", "us", "ns"]


def dictionary(value):
    return pa.array([value]).dictionary_encode()[0]


def run_end_encoded(value):
    return pa.RunEndEncodedArray.from_arrays([1], [value])[0]


def union(value):
    return pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([value])])[0]


def in_object_array(value):
    array = np.empty((), object)
    array[()] = value
    return array


BOXES = [np.array, np.ma.array, in_object_array, pa.scalar, dictionary, run_end_encoded, union]

EQUIVALENTS = [
    *((box(value), value) for box in BOXES for value in (0, 2, 2.5, 2**60 + 1, "2", b"2", False)),
    *((np.dtype(name).type(2), 2) for name in INTEGERS),
    *((pa.scalar(2, name), 2) for name in INTEGERS),
    *(
        (np.dtype(name).type(n), n)
        for name in [*FLOATS, "longdouble"]
        for n in (2.0, 2.5, math.nan)
    ),
    *((pa.scalar(np.dtype(name).type(n)), n) for name in FLOATS for n in (2.5, -math.inf)),
    *((pa.scalar("2", kind), "2") for kind in (pa.large_string(), pa.string_view())),
    *(
        (pa.scalar(b"2", kind), b"2")
        for kind in (pa.large_binary(), pa.binary_view(), pa.binary(1))
    ),
    *((pa.scalar(n), n) for n in (Decimal("2.5"), Decimal(2**60 + 1), Decimal(10**50), True)),
    *((np.True_, True), (np.False_, False), (np.str_("2"), "2"), (np.bytes_(b"2"), b"2")),
    *((np.uint64(2**63), 2**63), (pa.scalar(2**63, pa.uint64()), 2**63)),
    (pa.ExtensionScalar.from_storage(pa.json_(), "2"), "2"),
]
NULLS = [
    *(pd.NA, pd.NaT, np.ma.masked, np.ma.array(2, mask=True), np.ma.array("2", mask=True)),
    *(pa.scalar(None, kind) for kind in (None, "int64", "float64", "string", "binary", "bool")),
    *(pa.scalar(None, pa.timestamp("s")), dictionary(None), in_object_array(None)),
    *(np.datetime64("NaT", "ns"), np.timedelta64("NaT", "ns")),
]
TIMES = [
    *(kind(2, unit) for kind in (np.datetime64, np.timedelta64) for unit in UNITS),
    *(box(kind(2, "ns")) for kind in (np.datetime64, np.timedelta64) for box in BOXES[:3]),
    *(pa.scalar(2, kind(unit)) for kind in (pa.timestamp, pa.duration) for unit in ARROW_UNITS),
    *(pa.scalar(2, pa.date32()), pd.Timestamp(2), pd.Timedelta(2)),
    *(date(2024, 1, 1), datetime.now(timezone.utc), timedelta(2)),
]
OTHERS = [
    *(np.complex64(2 + 1j), np.complex128(2), np.clongdouble(2), np.array(2 + 1j)),
    *(np.void(b"2"), np.rec.array([(2,)])[0], np.ma.zeros(1, "i8,i8")[0], np.zeros((), "i8,i8")),
    *(np.array([2]), np.array([2.0]), np.array([[2]]), np.array(["2"]), np.array([])),
    *(pd.Series([2]), pd.Index([2]), pd.array([2]), pd.Categorical([2]), pd.DataFrame([2])),
    *(pd.Period("2024"), pd.Interval(1, 2), pd.offsets.Day(2)),
    *(pl.Series([2]), pl.DataFrame([2]), pl.LazyFrame([2]), pl.lit(2)),
    *(pa.array([2]), pa.chunked_array([[2]]), pa.table({"a": [2]}), pa.record_batch({"a": [2]})),
    *(pa.scalar([2]), pa.scalar({"a": 2}), pa.scalar(2, pa.time32("s"))),
    pa.scalar((0, 2, 0), pa.month_day_nano_interval()),
]

LOOKUPS = {
    "in": lambda z, x: x in z,
    "get": lambda z, x: z.get(x),
    "get_many": lambda z, x: z.get_many([x])[0],
}
MEMBER_ROLES = {
    "set": lambda z, x: z.__setitem__(x, 9),
    "incr": lambda z, x: z.incr(x),
    "setdefault": lambda z, x: z.setdefault(x, 9),
    "batch": lambda z, x: z.add_many([(x, 9)]),
    "rank": lambda z, x: z.rank(x),
    "pop": lambda z, x: z.pop(x, None),
    "discard": lambda z, x: z.discard(x),
    "subset": lambda z, x: z.subset([x]),
    "lex bound": lambda z, x: z.count_by_lex(min=x),
    "geo_add": lambda z, x: z.geo_add(x, lon=1, lat=1),
    "centre": lambda z, x: z.geo_search(member=x, limit=1),
}
OTHER_ROLES = {
    "score": lambda z, x: z.add("a", x),
    "increment": lambda z, x: z.incr("a", x),
    "default": lambda z, x: z.setdefault("new", x),
    "batch score": lambda z, x: z.add_many({"a": x}),
    "updated score": lambda z, x: z.update(a=x),
    "min": lambda z, x: z.range_by_score(min=x),
    "max": lambda z, x: z.remove_by_score(max=x),
    "weight": lambda z, x: zset.union([z.copy()], weights=[x]),
    "lon": lambda z, x: z.geo_add("a", lon=x, lat=0),
    "centre": lambda z, x: z.geo_search(lon=0, lat=x, radius=1e6),
    "radius": lambda z, x: z.geo_search(lon=0, lat=0, radius=x, unit="km"),
    "width": lambda z, x: z.geo_search(lon=0, lat=0, width=x, height=9, unit="km"),
    "corner": lambda z, x: z.geo_search(polygon=[(-1, -1), (x, -1), (0, 1)]),
    "limit": lambda z, x: z.range_by_score(limit=x),
    "nearest": lambda z, x: z.geo_search(lon=0, lat=0, limit=x),
    "offset": lambda z, x: z.standings(2, offset=x),
    "size": lambda z, x: z.trim(x),
    "seed": lambda z, x: z.sample(3, seed=x),
    "flag": lambda z, x: z.standings(9, reverse=x),
    "exclusion": lambda z, x: z.count_by_score(min=1, exclude_min=x),
    "view flag": lambda z, x: list(z.keys(reverse=x)),
    "batch flag": lambda z, x: z.add_many({"a": 9}, nx=x),
    "geo flag": lambda z, x: z.geo_add("a", lon=1, lat=1, nx=x),
    "search flag": lambda z, x: z.geo_search(lon=0, lat=0, radius=1e6, limit=1, reverse=x),
    "descending": lambda z, x: ZSet(descending=x).descending,
}


def scored(scores):
    z = ZSet({"a": 1, "b": 2, "c": 3}, scores=scores)
    for name, degrees in ("near", 0.01), ("far", 0.5):
        z.geo_add(name, lon=degrees, lat=0)
    return z


MEMBER_SETS = [
    ZSet(dict.fromkeys(members, 0), members=type(members[0]))
    for members in (["1", "2", "3"], [b"1", b"2", b"3"], [0, 1, 2, 2**60 + 1])
]
CASES = [
    *((z, name, role) for z in MEMBER_SETS for name, role in (LOOKUPS | MEMBER_ROLES).items()),
    *((z, name, role) for z in map(scored, [float, int]) for name, role in OTHER_ROLES.items()),
]


@pytest.fixture(params=["ZSet", "RedisZSet"])
def attempt(request):
    """Makes a call on a copy of a set, and returns its outcome and the entries that it leaves."""
    path = None if request.param == "ZSet" else request.getfixturevalue("redis_socket")
    with redis.Redis(unix_socket_path=path) if path else nullcontext() as client:

        def call(original, role, value, *, locally=request.param == "ZSet"):
            z = original.copy()
            if not locally and z.scores is float:
                z = RedisZSet(client, "{scalars}", members=z.members)
                z.upload(original)
            return outcome(lambda: role(z, value)), z.items()[:]

        yield call


def test_a_scalar_acts_as_the_value_that_it_stands_for(attempt):
    for z, name, role in CASES:
        for given, plain in EQUIVALENTS:
            assert attempt(z, role, given) == attempt(z, role, plain, locally=True), (name, given)


def test_anything_else_is_rejected_or_absent(attempt):
    for z, name, role in CASES:
        expected = (False, None) if name in LOOKUPS else (TypeError,)
        for value in NULLS + TIMES + OTHERS:
            result, entries = attempt(z, role, value)
            assert (result in expected, entries) == (True, z.items()[:]), (name, value, result)


# reprlib, since Arrow's own repr of a time raises where it finds no time zones, as on Windows.
@pytest.mark.parametrize("value", TIMES, ids=reprlib.repr)
def test_a_time_as_a_score_is_told_what_to_pass(value):
    with pytest.raises(TypeError, match="choose a unit, as with value"):
        ZSet().add("a", value)


@pytest.mark.parametrize(
    "value",
    [
        np.datetime64(3, "s"),
        np.timedelta64(3, "s"),
        pd.Timedelta(3, "s"),
        pd.Timestamp(3, unit="s", tz="UTC"),
        date(1970, 1, 1),
    ],
    ids=reprlib.repr,
)
def test_that_advice_works(value):
    with pytest.raises(TypeError) as raised:
        ZSet().add("a", value)
    advice = str(raised.value).partition("as with ")[2]
    assert ZSet({"a": eval(advice, {"value": value, "numpy": np})})["a"] in (3, 3000, 719_163)


@pytest.mark.parametrize("null", NULLS[:-2], ids=reprlib.repr)
def test_a_null_is_called_one(null):
    with pytest.raises(TypeError, match="not a null"):
        ZSet().add("a", null)
    with pytest.raises(TypeError, match=r"a member cannot be a null$"):
        ZSet().add(null, 1)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is a double here")
def test_a_long_double_is_not_cut_to_a_float():
    assert ZSet({"a": np.longdouble(2**60) + 1}, scores=int) == {"a": 2**60 + 1}
    with pytest.raises(OverflowError, match="too large"):
        ZSet({"a": np.longdouble("1e400")})


# ---- Times

NEW_YEAR = 1_704_067_200  # date -ud 2024-01-01 +%s
POINTS_IN_TIME = [
    *((np.datetime64("2024-01-01", unit), NEW_YEAR) for unit in UNITS[:2] + UNITS[3:10]),
    (np.datetime64("2024-01-01T00:00:00.000000001"), NEW_YEAR),
    (np.datetime64(2, "W"), 14 * 86400),
    (np.datetime64(5, "10s"), 50),
    (np.datetime64("9999-01-01"), 253_370_764_800),
    (np.array(np.datetime64("2024-01-01", "ns")), NEW_YEAR),
    *((np.datetime64(1000**power, unit), 1) for power, unit in enumerate(UNITS[6:])),
    *((pa.scalar(5 * 1000**n, pa.timestamp(unit, "UTC")), 5) for n, unit in enumerate(ARROW_UNITS)),
    (pd.Timestamp("2024-01-01 01:00+01:00"), NEW_YEAR),
    *((box(5), 5) for box in [*BOXES, np.float16, np.int8, np.longdouble]),
]
HOURS = [
    *(np.timedelta64(1, "h").astype(f"m8[{unit}]") for unit in UNITS[4:11]),
    *(np.timedelta64(6, "10m"), np.array(np.timedelta64(1, "h")), pd.Timedelta(hours=1)),
    *(pa.scalar(3600 * 1000**n, pa.duration(unit)) for n, unit in enumerate(ARROW_UNITS)),
    *(box(3600) for box in [*BOXES, np.float16, np.int16]),
]
NO_TIMES = [*NULLS, *OTHERS, "5", np.str_("5"), np.array("5"), pa.scalar("5"), date(2024, 1, 1)]
NO_DURATIONS = [
    *NO_TIMES,
    *(np.timedelta64(1, "Y"), np.timedelta64(1, "M"), np.datetime64(5, "ns")),
    *(pd.Timestamp(5, tz="UTC"), pa.scalar(5, pa.timestamp("s", "UTC"))),
]
every_queue = pytest.mark.parametrize("queue_type", [DelayQueue, AsyncDelayQueue])


def due(queue):
    return ZSet.deserialize(queue.serialize())["job"]


@every_queue
def test_a_queue_takes_times(queue_type):
    queue = queue_type()
    for at, expected in POINTS_IN_TIME:
        queue.put(pa.scalar("job"), at=at)
        assert due(queue) == expected, at
    for delay in HOURS:
        before = time.time()
        queue.put(np.str_("job"), delay=delay)
        assert before + 3599 < due(queue) < time.time() + 3601, delay


@pytest.mark.parametrize(
    "timeout",
    [np.timedelta64(20_000_000, "ns"), pd.Timedelta(20, "ms"), pa.scalar(20, pa.duration("ms"))],
)
def test_a_timeout_is_in_its_own_unit(timeout):
    start = time.monotonic()
    with pytest.raises(TimeoutError):
        DelayQueue().get(timeout=timeout)
    assert time.monotonic() - start >= 0.02


def test_a_queue_rejects_what_is_no_such_time():
    queue = DelayQueue()
    queue.put("job", at=7)
    naive = pd.Timestamp(5), pa.scalar(5, pa.timestamp("s"))
    for name, call, values in [
        ("at", lambda x: queue.put("job", at=x), [*NO_TIMES, *naive, *HOURS[:14]]),
        ("delay", lambda x: queue.put("job", delay=x), NO_DURATIONS),
        ("timeout", lambda x: queue.get(timeout=x), NO_DURATIONS),
    ]:
        for value in values:
            with pytest.raises((TypeError, ValueError), match=f"^{name} "):
                call(value)
    assert due(queue) == 7


def test_a_keys_expiry_takes_the_same_durations(redis_socket):
    with redis.Redis(unix_socket_path=redis_socket) as client:
        board = RedisZSet(client, "expiring")
        board["tom"] = 1
        for value in NO_DURATIONS:
            with pytest.raises((TypeError, ValueError), match=r"^seconds "):
                board.expire(value)
        for hour in HOURS:
            client.persist("expiring")
            assert board.expire(hour)
            assert 3500 < client.ttl("expiring") <= 3600, hour
        board.clear()


@pytest.mark.parametrize(
    "row",
    [
        np.array([3, 4]),
        np.array([[0.0, 0.0], [3.0, 4.0]])[1],
        np.array([(3, 4.0)], dtype="i8,f4")[0],
    ],
)
def test_a_row_of_an_array_is_a_score_of_several_fields(row):
    z = ZSet([("a", row)], scores=(int, float))
    assert z.incr("a", row) == (6, 8.0)
    z["b"] = row
    assert z.range_by_score(row, row) == [("b", (3, 4.0))]
    with pytest.raises(TypeError, match="expected a number, not an array"):
        ZSet().add("a", row)
    with pytest.raises(ValueError, match="3 fields, not 2"):
        ZSet(scores=(int, int, int)).add("a", row)
