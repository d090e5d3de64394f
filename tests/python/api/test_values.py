"""The many Python types that can be a member or a score."""

import enum
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from zset import ZSet


class Colour(str, enum.Enum):
    RED = "red"


class Level(enum.IntEnum):
    TOP = 9


def exactly(value):
    return type(value), value


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (np.str_("мост"), "мост"),
        (Colour.RED, "red"),
        *[
            (text, text)
            for text in ["", "a", "é", "a\0b", "🏆", "eight ch", "seven cé", "x" * 9999]
        ],
        (np.bytes_(b"\xff"), b"\xff"),
        (bytearray(b"a\0"), b"a\0"),
        (memoryview(b"abcdef")[::2], b"ace"),
        (np.int8(-7), -7),
        (np.uint64(2**63 - 1), 2**63 - 1),
        (-(2**63), -(2**63)),
        (Level.TOP, 9),
        (True, 1),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_member_comes_back_as_the_plain_type(given, stored):
    single, batch = ZSet(members=type(stored)), ZSet([(given, 1)], members=type(stored))
    single[given] = 1
    for z in (single, batch):
        assert exactly(z.keys()[0]) == exactly(stored)
        assert z.get_many([given, stored]) == [z[given], z[stored]] == [1, 1]


def test_text_that_is_not_ascii_at_any_one_place():
    members = ["a" * before + "é" + "a" * after for before in range(26) for after in range(18)]
    assert list(ZSet(dict.fromkeys(members, 0))) == sorted(members, key=str.encode)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (True, 1.0),
        (2**53, 9007199254740992.0),
        (np.int32(-7), -7.0),
        (np.float16(0.5), 0.5),
        (np.float32(0.1), 0.10000000149011612),
        (np.float64("-inf"), float("-inf")),
        (np.longdouble(3), 3.0),
        (np.array(2), 2.0),
        (np.array(1.5), 1.5),
        (Decimal("0.1"), 0.1),
        (Decimal("1.00000000000000000001"), 1.0),
        (Fraction(1, 3), 1 / 3),
    ],
    ids=repr,
)
def test_float_scores(given, stored):
    z = ZSet({"batch": given})
    z["single"] = given
    z.incr("sum", given)
    assert [exactly(score) for score in z.values()] == [exactly(stored)] * 3


@pytest.mark.parametrize("kind", [int, np.int64, np.uint64, Decimal, Fraction])
@pytest.mark.parametrize("value", [7, 2**53 + 1, 2**63 - 1])
def test_integer_scores_and_bounds_are_exact(kind, value):
    z = ZSet({"below": value - 1, "batch": kind(value)}, scores=int)
    z["single"] = kind(value)
    assert exactly(z.incr("sum", kind(value))) == exactly(value)
    assert z.range_by_score(min=kind(value)) == [(m, value) for m in ("batch", "single", "sum")]


@pytest.mark.parametrize("text", ["1", b"1", np.str_("1"), np.bytes_(b"1"), bytearray(b"1")])
def test_text_never_becomes_a_number(text):
    with pytest.raises(TypeError, match="expected a number"):
        ZSet().add("a", text)
    with pytest.raises(TypeError, match="members=int"):
        ZSet(members=int).add(text, 1)


@pytest.mark.parametrize("array", [np.array("1"), np.array(b"1"), np.array([1, 2])], ids=repr)
def test_an_array_that_is_no_number(array):
    with pytest.raises(TypeError):
        ZSet().add("a", array)


class Tensor:
    """As in PyTorch, it has both conversions whatever it holds."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return operator.index(self.value)

    def __float__(self):
        return float(self.value)

    def __eq__(self, other):
        return self.value == other


def test_another_librarys_tensor_is_read_by_what_it_holds():
    assert ZSet({"a": Tensor(2**60 + 1), "b": Tensor(2.0)}, scores=int) == {"a": 2**60 + 1, "b": 2}
    with pytest.raises(TypeError, match="expected a number"):
        ZSet({"a": Tensor("1")})


def test_arrays_as_batches_sizes_and_flags():
    z = ZSet(zip(np.arange(5), np.linspace(0, 1, 5), strict=True), members=int)
    z.update(np.array([[7, 2], [8, 3]]))
    assert z.get_many(np.array([1, 6, 8])) == [0.25, None, 3]
    assert z.standings(np.int64(1), reverse=np.True_) == [(0, 8, 3)]
    assert z.keys()[np.int8(-1)] == 8
    assert np.array([1, 2]) not in z
