"""The calls on columns, and each way that the extension reads one."""

import array
import ctypes
import gc
import itertools
import math
import random
import sys
import tracemalloc
from collections import Counter
from functools import partial

import numpy as np
import pytest
from columns import ARRAYS, MEMBERS, NULLABLE_ARRAYS, UNTYPED_WHEN_EMPTY, each, pa, pd, pl
from model.sets import ZSet as Model
from out_of_memory import failing_once
from programs import run
from zset import ZSet

INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOAT_TYPES = ["float16", "float32", "float64"]

# Each makes a column of the same type from a NumPy array.
NUMERIC_FORMS = {
    "NumPy": lambda values: values,
    "swapped and backwards": lambda values: values[::-1].astype(values.dtype.newbyteorder())[::-1],
    "Arrow": lambda values: pa.array(np.tile(values, 2))[len(values) :],
    "Arrow, chunked": lambda values: pa.chunked_array([values[:3], values[3:]]),
    "Polars": pl.Series,
    "pandas": pd.Series,
    "pandas, nullable": pd.array,
}


def scores_read_from(column, **options):
    ids = np.arange(len(column))
    return ZSet.from_arrays(ids, column, **options).get_many(ids)


def members_read_from(column, **options):
    return list(ZSet.from_arrays(column, np.arange(len(column)), **options))


# ---- Every call, from every form ----


@each("make", ARRAYS)
@pytest.mark.parametrize("kind", MEMBERS)
def test_each_call_agrees_with_the_model(make, kind):
    members, z, model = MEMBERS[kind], ZSet(members=kind), Model(members=kind)
    scores, steps, degrees = [1.5, 4.0, 4.0, 0.5], [1, -2, 3, 5], [10.5, -20.0, 30.0, 40.25]
    column = make(members, kind)

    added = z.add_many(column, make(scores, float), gt=True)
    assert added == model.add_many(zip(members, scores, strict=True), gt=True)
    assert z.rank_many(column, shared=True) == model.rank_many(members, shared=True)
    z.incr_many(column, make(steps, int)), model.incr_many(members, steps)
    assert z.get_many(column, out=np.zeros(4)).tolist() == model.get_many(members)
    assert z.discard_many(make(members[2:], kind)) == model.discard_many(members[2:])
    assert z.items()[:] == model.ordered()
    placed = z.geo_add_many(column, make(degrees, float), make(steps, int))
    assert placed == model.geo_add_many(members, degrees, steps)
    assert z.items()[:] == model.ordered()


@each("make", NULLABLE_ARRAYS | UNTYPED_WHEN_EMPTY)
@pytest.mark.parametrize("kind", MEMBERS)
def test_a_null_is_absent_to_a_lookup_and_fails_a_write(make, kind):
    first, second = MEMBERS[kind][:2]
    z = ZSet({kind(): 1, first: 2, second: 3}, members=kind)
    before, column = z.copy(), make([second, None, None, first, None], kind)
    assert z.rank_many(column) == [2, None, None, 1, None]
    assert z.rank_many(column, out=np.zeros(5, "i8")).tolist() == [2, -1, -1, 1, -1]
    assert repr(z.get_many(column, out=np.zeros(5)).tolist()) == "[3.0, nan, nan, 2.0, nan]"
    ones, gap = [1] * 5, make([1.0, None], float)
    for write in (
        lambda: z.add_many(column, ones),
        lambda: z.incr_many(column),
        lambda: z.discard_many(column),
        lambda: z.geo_add_many(column, ones, ones),
        lambda: z.add_many([first, second], gap),
        lambda: z.incr_many([first, second], gap),
        lambda: z.geo_add_many([first, second], [1, 1], gap),
    ):
        with pytest.raises(ValueError, match=r"index 1\)"):
            write()
    assert z == before


@each("make", ARRAYS)
def test_a_column_of_another_kind_is_absent_only_to_get_many(make):
    for kind, other in itertools.permutations(MEMBERS, 2):
        z, column = ZSet({MEMBERS[kind][0]: 1}, members=kind), make(MEMBERS[other], other)
        assert z.get_many(column) == [None] * 4
        for call in z.rank_many, z.incr_many, z.discard_many, z.subset:
            with pytest.raises(TypeError, match=rf"cannot be \S*{other.__name__}.*index 0\)"):
                call(column)


@pytest.mark.parametrize("options", [{}, {"ties": "arrival", "descending": True}])
@pytest.mark.parametrize("distinct", [40_000, 25_000])
def test_long_columns_rank_as_in_pandas(options, distinct):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {"id": rng.permutation(40_000) % distinct, "x": rng.integers(0, 9000, 40_000)}
    )
    z = ZSet.from_arrays(frame.id, frame.x, **options)
    z.check()
    last = frame.drop_duplicates("id", keep="last")
    for method, flag in ("min", "shared"), ("dense", "dense"):
        expected = last.x.rank(method=method, ascending=not options) - 1
        assert z.rank_many(last.id, **{flag: True}) == expected.tolist()


def test_counting_words_agrees_with_a_counter():
    words = random.Random(1).choices(
        [f"слово{n}" if n % 3 else f"w{n}" for n in range(900)], k=9000
    )
    for column in words, np.array(words), pl.Series(words, dtype=pl.Categorical), iter(words):
        z = ZSet(scores=int)
        z.incr_many(column)
        assert z == Counter(words)


# ---- Numbers ----


@each("make", NUMERIC_FORMS)
@pytest.mark.parametrize("dtype", [*INTEGER_TYPES, "bool"])
def test_integers_of_every_width_are_exact(make, dtype):
    if dtype == "bool":
        values = [1, 0, 0, 1, 1, 1, 0, 1, 0, 1, 1]
    else:
        low, high = np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**63 - 1)
        values = [low, high, low + 1, high - 1, high // 2, 2]
        assert members_read_from(make(np.array(values, dtype))) == values
    assert repr(scores_read_from(make(np.array(values, dtype)))) == repr(values)


@each("make", NUMERIC_FORMS)
def test_unsigned_integers_past_63_bits_never_wrap(make):
    column = make(np.array([1, 2, 3, 2**64 - 1], "uint64"))
    z = ZSet({-1: 5, 1: 6}, members=int, scores=int)
    assert z.get_many(column) == [6, None, None, None]
    for call in z.rank_many, z.incr_many, lambda scores: z.add_many(range(4), scores):
        with pytest.raises(OverflowError, match=r"index 3\)"):
            call(column)


@each("make", NUMERIC_FORMS)
@pytest.mark.parametrize("dtype", FLOAT_TYPES)
def test_floats_of_every_width_are_exact(make, dtype):
    info = np.finfo(dtype)
    values = np.array([info.min, info.max, info.smallest_subnormal, 0.1, -math.inf, 0], dtype)
    assert scores_read_from(make(values)) == values.tolist()
    values[4] = math.nan
    with pytest.raises(ValueError, match=r"NaN.*index 4\)"):
        scores_read_from(make(values))


def test_every_half_float():
    values = np.arange(2**16, dtype="uint16").view("float16")
    values = values[~np.isnan(values)]
    assert scores_read_from(values) == values.tolist()


def test_any_byte_but_zero_is_true():
    assert scores_read_from(np.array([0, 1, 2, 255], "uint8").view(bool)) == [0, 1, 1, 1]


def test_a_score_must_suit_the_sets_kind():
    with pytest.raises(ValueError, match=r"scores=int \(at index 1\)"):
        scores_read_from(np.array([1, 2**53 + 1]), scores=float)
    with pytest.raises(ValueError, match=r"scores=float \(at index 1\)"):
        scores_read_from(np.array([1, 1.5]), scores=int)
    for wrong in np.array([1j]), np.array(["1"]), pa.array([b"1"]):
        with pytest.raises(TypeError, match=r"expected a number.*index 0\)"):
            scores_read_from(wrong)


@pytest.mark.parametrize(
    "column",
    [
        np.broadcast_to(np.int64(7), 3),
        *(array.array(code, [7, 7, 7]) for code in "bBhHiIlLqQ"),
        memoryview((ctypes.c_int32.__ctype_be__ * 3)(7, 7, 7)),
        pa.RunEndEncodedArray.from_arrays([3], [7]),
        pd.arrays.SparseArray([7, 7, 7]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_other_arrays_of_integers(column):
    assert repr(scores_read_from(column)) == "[7, 7, 7]"


@pytest.mark.parametrize("dtype", ["float64", "category"])
def test_pandas_floats_count_as_ids_only_if_they_are_exact(dtype):
    z = ZSet({1: 5, 2**53: 6}, members=int)
    assert z.get_many(pd.Series([1, None]).astype(dtype)) == [5, None]
    assert z.get_many(pd.Series([1, 1.5, 2.0**53, None], dtype=dtype)) == [5, None, None, None]
    for inexact in 1.5, 2.0**53, math.inf:
        with pytest.raises(TypeError, match=r"cannot be float.*index 1\)"):
            z.rank_many(pd.Series([1, inexact], dtype=dtype))


def test_an_empty_column_of_pandas_floats_makes_no_set_of_integers():
    assert ZSet.from_arrays(pd.Series([], dtype="float64"), []).members is str


# ---- Text ----

TEXTS = [
    "",
    "a\0b",
    "twelve bytes",
    "thirteen byte",
    "é",
    "\u07ff\u0800",
    "\uffff😀",
    "Ā",
    "x" * 999,
]


@each("make", ARRAYS)
def test_text_of_every_length_and_script(make):
    assert members_read_from(make(TEXTS, str)) == TEXTS
    encoded = [text.encode() for text in TEXTS]
    assert members_read_from(make(encoded, bytes)) == encoded


@pytest.mark.parametrize(
    "column",
    [
        np.array(["ab", "cd"], np.dtypes.StringDType()),
        pd.array(["ab", "cd"], "string[python]"),
        pd.array(["ab", "cd"], "string[pyarrow]"),
        pd.Categorical(["ab", "cd"], categories=["unused", "cd", "ab"]),
        pl.Series(["ab", "cd"], dtype=pl.Enum(["cd", "ab"])),
        pa.DictionaryArray.from_arrays(pa.array([1, 0], "uint8"), pa.array(["x", "cd", "ab"])[1:]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_other_arrays_of_text(column):
    assert members_read_from(column) == ["ab", "cd"]


def test_only_numpy_pads_with_nuls():
    assert members_read_from(np.array(["a\0"])) == ["a"]
    assert members_read_from(pa.array(["a\0"])) == ["a\0"]
    assert members_read_from(pa.array([b"a\0"], pa.binary(2))) == [b"a\0"]
    assert members_read_from(array.array("w" if "w" in array.typecodes else "u", "\0")) == ["\0"]


def test_a_surrogate_is_absent_or_an_error():
    column, z = np.array(["a", "\ud800"]), ZSet({"a": 1})
    assert z.get_many(column) == [1, None]
    with pytest.raises(UnicodeEncodeError, match=r"index 1\)"):
        z.incr_many(column)


def test_arrow_text_is_taken_exactly_if_python_decodes_it():
    leads = b"\0\x7f\x80\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xee\xef\xf0\xf1\xf4\xf5\xf8\xff"
    seconds, later = b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0", b"\x7f\x80\xbf\xc0"
    sequences = itertools.product(leads, seconds, later, later)
    for data in {bytes(sequence[:size]) for sequence in sequences for size in (1, 2, 3, 4)}:
        column = pa.array([data]).view(pa.string())
        if data.decode(errors="ignore").encode() == data:
            assert members_read_from(column) == [data.decode()]
        else:
            with pytest.raises(UnicodeDecodeError):
                ZSet().incr_many(column)


# ---- Arrow's interface ----


class Exporter:
    """An array of a package that has nothing but the interface."""

    def __init__(self, export):
        self.__class__ = type("Exporter", (Exporter,), {export.__name__: lambda _: export()})


@pytest.mark.parametrize(
    "export", [pa.array([3, 4]).__arrow_c_array__, pa.chunked_array([[3], [4]]).__arrow_c_stream__]
)
def test_the_interface_is_enough(export):
    z = ZSet.from_arrays(Exporter(export), Exporter(export))
    z.incr_many(Exporter(export), Exporter(export))
    assert z.items()[:] == [(3, 6), (4, 8)]


def test_a_stream_that_is_spent_or_is_none_raises():
    def __arrow_c_stream__():
        return capsule

    capsule = pa.chunked_array([[3]]).__arrow_c_stream__()
    pa.chunked_array(type("Once", (), {"__arrow_c_stream__": lambda *_: capsule})())
    with pytest.raises(ValueError, match="already been consumed"):
        ZSet().get_many(Exporter(__arrow_c_stream__))
    capsule = None
    with pytest.raises(ValueError, match="PyCapsule"):
        ZSet().get_many(Exporter(__arrow_c_stream__))


def test_an_index_outside_its_dictionary_raises():
    for index in 1, -1:
        column = pa.DictionaryArray.from_arrays(pa.array([0, index]), pa.array(["a"]), safe=False)
        with pytest.raises(ValueError, match=r"dictionary lacks an entry \(at index 1\)"):
            ZSet().get_many(column)


def test_an_extension_type_is_not_read_as_its_storage():
    column = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([5, 0], "int8"))
    assert scores_read_from(column) == [1, 0]


def test_arrays_are_released_however_the_call_ends():
    z, before = ZSet(members=int), pa.total_allocated_bytes()
    for values in [1, 2], [1, None], ["a", "b"]:
        for column in pa.array(values), pa.chunked_array([values, values]):
            for allocation in range(40):
                try:
                    failing_once(allocation, partial(z.incr_many, column, column))
                except (TypeError, ValueError):
                    assert values != [1, 2]
    del column
    gc.collect()
    assert pa.total_allocated_bytes() == before
    ids = array.array("q", [1])
    z.rank_many(ids, out=ids)
    ids.append(2)  # which would be a BufferError


@each("make", {name: make for name, make in ARRAYS.items() if "objects" not in name})
@pytest.mark.parametrize("kind", [str, int])
def test_no_object_is_made_for_a_row(make, kind):
    count = 5000
    column = make([kind(10**6 + n) for n in range(count)], kind)
    blocks = []
    z = ZSet(members=kind, ttl=9, clock=lambda: blocks.append(sys.getallocatedblocks()) or 0)
    z.incr_many(column)
    before = sys.getallocatedblocks()
    z.incr_many(column)  # the clock is read once the column is converted
    assert blocks[-1] - before < count / 10


def test_native_arrays_are_not_copied():
    ids, ranks = np.arange(50_000), np.zeros(50_000, "i8")
    for make in np.asarray, pd.Series, pl.Series, pa.array:
        members, scores = make(ids), make(ids / 2)
        tracemalloc.start()
        ZSet.from_arrays(members, scores).rank_many(members, out=ranks)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < ids.nbytes / 4


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas, zset
frame = pandas.DataFrame({"m": ["a", "b"], "s": pandas.array([1, 2])})
z = zset.ZSet.from_arrays(frame.m, frame.s)
print(z.get_many(frame.m.astype("category")))
"""
    assert run(sys.executable, "-c", program) == "[1, 2]\n"


# ---- Several fields ----


@pytest.mark.parametrize(
    "scores",
    [
        [(1, 2.5), [3, 4.0]],
        np.array([[1, 2.5], [3, 4]]),
        np.array([[1, 3], [2.5, 4]], ">f4").T,
        np.array([(1, 2.5), (3, 4)], "i2,f4"),
        np.ma.array(np.array([(1, 2.5), (3, 4)], "i8,O")),
        pa.array([[1, 2.5], [3, 4]]),
        pl.Series([[1.0, 2.5], [3.0, 4.0]]),
        pd.Series([(1, 2.5), (3, 4)]),
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_rows_are_scores_and_increments(scores):
    z = ZSet(scores=(int, float))
    assert z.add_many(["a", "b"], scores) == (2, 0)
    z.incr_many(["b", "b"], scores)
    assert z == {"a": (1, 2.5), "b": (7, 10.5)}
    with pytest.raises(ValueError, match="have 3 fields, not 2"):
        ZSet(scores=(int, float, int)).add_many(["a", "b"], scores)


def test_the_fields_follow_a_structured_array():
    z = ZSet.from_arrays(["a"], np.array([(2**62 + 1, 0.5)], "i8,f4"), descending=(True, False))
    assert (z.scores, z["a"]) == ((int, float), (2**62 + 1, 0.5))
    with pytest.raises(ValueError, match="8 fields at most, and scores has 9"):
        ZSet.from_arrays(["a"], np.zeros((1, 9)))
    with pytest.raises(ValueError, match=r"null or a NaN \(at index 1\)"):
        ZSet.from_arrays(["a", "b"], np.ma.array(np.ones((2, 2)), mask=[[0, 0], [0, 1]]))


@pytest.mark.parametrize(
    ("by", "scores"),
    [
        (2, [(2, 0), (2, 0)]),
        (np.float32(2), [(2, 0), (2, 0)]),
        (pa.scalar(2), [(2, 0), (2, 0)]),
        ((2, 3), [(2, 3), (2, 3)]),
        (np.array([(2, 3)], "i8,f8")[0], [(2, 3), (2, 3)]),
        ([2, 3], [(2, 0), (3, 0)]),
        (np.array([2, 3]), [(2, 0), (3, 0)]),
        ([2, (3, 4)], [(2, 0), (3, 4)]),
    ],
    ids=repr,
)
def test_a_tuple_is_one_increment_and_a_list_one_for_each(by, scores):
    z = ZSet(scores=(int, float))
    z.incr_many(["a", "b"], by)
    assert z.get_many(["a", "b"]) == scores


# ---- out= ----


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("step", [1, 2, -1])
def test_out_may_have_any_stride_and_byte_order(order, step):
    z = ZSet({"a": 1.5, "b": 2.5})
    for call, dtype, expected in (z.rank_many, "i8", [1, 0]), (z.get_many, "f8", [2.5, 1.5]):
        whole = np.full(6, 9, order + dtype)
        out = whole[::step][:2]
        assert call(["b", "a"], out=out) is out
        assert (out.tolist(), (whole == 9).sum()) == (expected, 4)


@pytest.mark.parametrize("shift", [0, 1, 100])
def test_out_may_overlap_the_members(shift):
    z, ids = ZSet.from_arrays(np.arange(500), -np.arange(500)), np.arange(500 + shift)
    assert z.rank_many(ids[:500], out=ids[shift:]).tolist() == list(range(499, -1, -1))


@pytest.mark.parametrize(
    "out",
    [*(np.zeros(1, t) for t in ("i4", "u8", "f4", "M8[s]", "O")), np.zeros((1, 1)), pl.Series([0])],
    ids=lambda out: str(out.dtype),
)
def test_out_of_another_type_is_rejected(out):
    for call in ZSet().rank_many, ZSet().get_many:
        with pytest.raises(TypeError, match="out must be a one-dimensional array of"):
            call(["a"], out=out)


def test_out_holds_a_score_exactly_or_not_at_all():
    z = ZSet({"a": 2**62, "b": 2**53 + 1}, scores=int)
    assert z.get_many(["a"], out=np.zeros(1)).tolist() == [2**62]
    with pytest.raises(ValueError, match=r"exactly.*index 3\)"):
        z.get_many([None, "a", 7, "b"], out=np.zeros(4))
