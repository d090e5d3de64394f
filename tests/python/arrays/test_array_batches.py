"""Arrays, series and tables of NumPy, pandas, Polars and Arrow, wherever a batch is taken."""

import math
import sys
from decimal import Decimal

import numpy as np
import pytest
import redis
import zset
from columns import (
    ARRAYS,
    MEMBERS,
    NULLABLE_ARRAYS,
    SCORES,
    TYPED_ARRAYS,
    UNTYPED_WHEN_EMPTY,
    each,
    pa,
    pd,
    pl,
)
from programs import run
from zset import ZSet
from zset.redis import RedisZSet

COLUMNS = {"m": [1, 2], "s": [30, 40]}
TABLES = {
    "Polars": lambda: pl.DataFrame(COLUMNS),
    "LazyFrame": lambda: pl.LazyFrame(COLUMNS),
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "pandas, numbered": lambda: pd.DataFrame([[1, 30], [2, 40]]),
    "Arrow": lambda: pa.table(COLUMNS),
    "RecordBatch": lambda: pa.record_batch(COLUMNS),
    "RecordBatchReader": lambda: pa.table(COLUMNS).to_reader(),
}


@pytest.fixture(params=["ZSet", "RedisZSet"])
def new_set(request):
    if request.param == "ZSet":
        yield ZSet
        return
    with redis.Redis(unix_socket_path=request.getfixturevalue("redis_socket")) as client:

        def remote(items=(), *, members):
            board = RedisZSet(client, "batches", members=members)
            board.upload(ZSet(items, members=members))
            return board

        yield remote


@each("make", ARRAYS)
@pytest.mark.parametrize("members", MEMBERS)
@pytest.mark.parametrize("scores", SCORES)
def test_from_arrays_follows_their_types_and_the_last_duplicate_wins(make, members, scores):
    z = ZSet.from_arrays(make(MEMBERS[members], members), make(SCORES[scores], scores))
    assert (z.members, z.scores) == (members, scores)
    assert dict(z) == dict(zip(MEMBERS[members], SCORES[scores], strict=True))


@each("make", TYPED_ARRAYS)
@pytest.mark.parametrize("members", MEMBERS)
@pytest.mark.parametrize("scores", SCORES)
def test_empty_arrays_have_types_too(make, members, scores):
    z = ZSet.from_arrays(make([], members), make([], scores))
    assert (z.members, z.scores, len(z)) == (members, scores, 0)


@pytest.mark.parametrize(
    ("scores", "kind"),
    [
        *((np.array([1, 0], dtype), int) for dtype in "?bBhHiIlL"),
        *((np.array([1, 0], dtype), float) for dtype in "efdg"),
        (np.array([1, 0.0], object), float),
        (pa.array([Decimal(1), Decimal(0)]), float),
        (pl.Series([1, 0], dtype=pl.Int128), int),
        ([1, 0], float),
        (range(1, -1, -1), float),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_every_numeric_type_makes_scores(scores, kind):
    z = ZSet.from_arrays(iter("ab"), scores)
    assert (z.scores, z.items()[:]) == (kind, [("b", 0), ("a", 1)])


def test_from_arrays_takes_options_and_returns_the_subclass():
    board_type = type("Board", (ZSet,), {"__init__": None})
    options = {"scores": float, "descending": True, "ties": "arrival"}
    z = board_type.from_arrays(np.array([3, 1, 2]), np.array([5, 5, 6]), **options)
    assert (type(z), repr(z.items()[:])) == (board_type, "[(2, 6.0), (3, 5.0), (1, 5.0)]")


@each("make", NULLABLE_ARRAYS | UNTYPED_WHEN_EMPTY)
def test_a_null_or_a_nan_is_a_value_error_with_its_index(make):
    for kind, members in MEMBERS.items():
        with pytest.raises(ValueError, match=r"members has a null.*index 2\)"):
            ZSet.from_arrays(make([*members[:2], None], kind), [1, 2, 3])
    for kind, missing in (int, None), (float, None), (float, math.nan):
        with pytest.raises(ValueError, match=r"NaN.*index 1\)"):
            ZSet.from_arrays(["a", "b"], make([kind(1), missing], kind))


@pytest.mark.parametrize(
    "times",
    [
        *(np.array([1], f"{kind}8[{unit}]") for kind in "Mm" for unit in ("Y", "s", "ns")),
        np.ma.array(np.array([1], "M8[ns]")),
        *(pd.Series([1], dtype=dtype) for dtype in ("M8[ns]", "m8[ns]", "datetime64[ns, UTC]")),
        *(pl.Series([1], dtype=dtype) for dtype in (pl.Datetime("ns"), pl.Duration, pl.Date)),
        *(pa.array([1], kind) for kind in (pa.timestamp("ns"), pa.duration("ns"), pa.date32())),
    ],
    ids=lambda times: type(times).__module__,
)
def test_an_array_of_times_holds_no_numbers(times):
    with pytest.raises(TypeError, match=r"choose a unit.*index 0\)"):
        ZSet.from_arrays(["a"], times)
    with pytest.raises(TypeError, match="a member cannot be"):
        ZSet.from_arrays(times, [1], members=int)
    assert ZSet({1: 1}, members=int).get_many(times) == [None]


@each("make", ARRAYS)
@pytest.mark.parametrize("kind", MEMBERS)
def test_members_are_looked_up_from_any_array(new_set, make, kind):
    members = MEMBERS[kind]
    z = new_set({members[0]: 5, members[1]: 6}, members=kind)
    assert z.get_many(make(members, kind)) == [5, 6, None, 5]
    assert z.subset(make(members[1:3], kind)) == {members[1]: 6}
    assert z.add_many(zip(make(members, kind), make([1, 2, 3, 4], int), strict=True)) == (1, 3)


@each("make", NULLABLE_ARRAYS | UNTYPED_WHEN_EMPTY)
@pytest.mark.parametrize("kind", MEMBERS)
def test_to_a_lookup_a_null_is_absent(new_set, make, kind):
    member = MEMBERS[kind][0]
    z = new_set({member: 5, kind(): 6}, members=kind)
    assert z.get_many(make([None, member], kind)) == [None, 5]


@each("make", ARRAYS)
def test_weights_come_from_any_array(make):
    z = ZSet({"a": 1})
    assert zset.union([z, z], weights=make([2, 5], int)) == {"a": 7}


@pytest.mark.parametrize(
    "items",
    [
        pd.Series({1: 30, 2: 40}),
        np.array([[1, 30], [2, 40]]),
        np.array([(1, 30.0), (2, 40.0)], "i8,f4"),
        pd.DataFrame(COLUMNS).to_records(index=False),
        pd.MultiIndex.from_arrays(list(COLUMNS.values())),
        pl.DataFrame(COLUMNS).rows(),
        pl.Series([[1, 30], [2, 40]]),
        pa.array([[1, 30], [2, 40]]),
    ],
    ids=lambda items: type(items).__name__,
)
def test_rows_serve_as_pairs(new_set, items):
    z = new_set(members=int)
    assert z.add_many(items) == (2, 0)
    assert z == ZSet(items, members=int) == {1: 30, 2: 40}


@each("table", TABLES)
def test_a_table_as_items_points_to_from_arrays(new_set, table):
    z = new_set(members=int)
    for call in z.add_many, z.update, lambda items: ZSet(items, members=int):
        with pytest.raises(TypeError, match=r"not a table.*ZSet\.from_arrays"):
            call(table())
    assert not z
    with pytest.raises(TypeError, match="not a table"):
        z.geo_search(polygon=table())


@each(
    "wrong",
    TABLES
    | {
        "structured": lambda: np.array([(1, 30), (2, 40)], "i8,i8"),
        "2-D": lambda: np.array([[1], [2]]),
        "0-D": lambda: np.array(1),
        "a NumPy string": lambda: np.str_("ab"),
        "a bytearray": lambda: bytearray(b"\1\2"),
    },
)
def test_what_is_no_column_is_rejected_as_one(new_set, wrong):
    z = new_set({1: 5}, members=int)
    for call in (
        z.get_many,
        z.subset,
        lambda members: ZSet.from_arrays(members, [1, 2]),
        lambda scores: ZSet.from_arrays(["a", "b"], scores, scores=float),
        ZSet(members=int).discard_many,
        lambda scores: ZSet().add_many(["a", "b"], scores),
        lambda weights: zset.union([ZSet(), ZSet()], weights=weights),
    ):
        with pytest.raises(TypeError, match=r"one column|one dimension|not one"):
            call(wrong())


def test_none_of_the_packages_is_imported():
    program = """
import fractions, sys, zset.queue
z = zset.ZSet.from_arrays({"a"}, iter([fractions.Fraction(1)]))
z.add_many(['b'], memoryview(b'1')), z.incr_many(z, range(2)), z.__arrow_c_stream__()
z.get_many(z), fractions.Fraction(1) in z.values()
zset.queue.DelayQueue().put("a", delay=fractions.Fraction(1))
print(*{"numpy", "pandas", "polars", "pyarrow"} & sys.modules.keys())
"""
    assert run(sys.executable, "-c", program) == "\n"
