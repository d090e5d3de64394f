"""Fields, payloads, the cap and totals, with what only Python has. The vectors have the rest."""

import copy
import math
import pickle
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import xxhash
from calls import SIZES, Clock
from zset import Outcome, ZSet

OPTIONS = {
    "scores": (int, float),
    "descending": (True, False),
    "payloads": bytes,
    "ttl": 60.0,
    "max_size": 5,
}
NEW_NAMES = ["payloads", "ttl", "max_size", "clock"]
COPIERS = [ZSet.copy, copy.copy, copy.deepcopy, lambda z: pickle.loads(pickle.dumps(z))]

every_size = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)


@pytest.mark.parametrize(
    "copier", [*COPIERS, lambda z: ZSet.deserialize(z.serialize(), clock=z.clock)]
)
def test_copies_keep_options_payloads_and_deadlines(copier):
    z = ZSet([("a", (1, 2.5), b""), ("b", (2, 0))], **OPTIONS, clock=Clock())
    z.set_ttl("b", 7)
    twin = copier(z)
    z.clear()
    assert {name: getattr(twin, name) for name in OPTIONS} == OPTIONS
    assert twin.page(9, with_payloads=True) == ([("b", (2, 0), None), ("a", (1, 2.5), b"")], None)
    assert (twin.get_ttl("a"), twin.get_ttl("b")) == (60, 7)


def test_the_new_options_default_to_none_and_are_read_only():
    z = ZSet(**dict.fromkeys(NEW_NAMES))
    for name in NEW_NAMES:
        assert getattr(z, name) is None
        with pytest.raises(AttributeError):
            setattr(z, name, 1)
    assert ZSet(scores=[int, int], descending=True).descending == (True, True)


class Older(ZSet):
    def __init__(self):
        self.ttl = "mine"
        super().__init__({"a": 1})
        self.payloads = self.max_size = self.clock = self.cursor = "mine"


@pytest.mark.parametrize("copier", COPIERS[1:])
def test_a_subclass_may_use_the_new_names(copier):
    z = copier(Older())
    assert [getattr(z, name) for name in [*NEW_NAMES, "cursor"]] == ["mine"] * 5
    assert (repr(z), z.get_ttl("a"), z.copy().ttl) == ("Older({'a': 1.0})", math.inf, None)


def test_a_repr_has_the_options():
    source = (
        "ZSet({'a': (1, 2.5)}, scores=(int, float), descending=(True, False), payloads=str, "
        "ttl=60.0, max_size=3, clock=float)"
    )
    assert repr(eval(source)) == source


@every_size
@pytest.mark.parametrize("width", [2, 3, 8])
def test_several_fields_in_the_mapping_and_its_views(size, width):
    kinds = ((int, float) * 4)[:width]
    scores = {f"m{n}": tuple(kind(n // 3 - i) for i, kind in enumerate(kinds)) for n in range(size)}
    ordered = sorted(scores.items(), key=lambda entry: entry[::-1])
    updated = ZSet(scores=kinds)
    updated.update(ZSet(scores, scores=kinds, descending=True))
    for z in (
        updated,
        ZSet(scores, scores=kinds),
        ZSet(updated, scores=kinds, ties="arrival"),
        ZSet(((m, list(s)) for m, s in scores.items()), scores=kinds),
        ZSet.from_arrays(scores, scores.values(), scores=kinds),
        ZSet.from_arrays(scores, numpy.array(list(scores.values())), scores=kinds),
        ZSet.from_arrays(updated.keys(), numpy.asarray(updated.values()), scores=kinds),
    ):
        assert z == scores == dict(z)
        assert repr(list(z.items())) == repr(z.items()[:]) == repr(ordered)
        assert list(reversed(z.values()))[::7] == z.values()[::-7]
        assert z.get_many([7, *scores, "absent"]) == [None, *scores.values(), None]
        assert sorted(z.sample(size)) == sorted(ordered)
        assert z.pop("m4") == z.setdefault("m4", list(scores["m4"])) == z["m4"] == scores["m4"]


@every_size
def test_in_compares_scores_as_python_does(size):
    scores = [(2**62 + n, n / 4) for n in range(size)]
    z = ZSet(enumerate(scores), members=int, scores=(int, float), descending=(True, False))
    whole = 2**62 + 2
    for sought in [
        *[(whole, 0.5), (whole, 0.75), (float(2**62), 0), (float(whole), 0.5), (whole, math.nan)],
        *[(Decimal(whole), Fraction(1, 2)), (whole, pytest.approx(0.5)), (2**70, 0), (whole, "a")],
        *[namedtuple("Run", "points time")(whole, 0.5), [whole, 0.5], (whole,), (), whole, None],
    ]:
        assert (sought in z.values()) == (sought in scores), sought
        assert ((2, sought) in z.items()) == (sought == scores[2]), sought
    assert (1,) not in ZSet({"a": 1}).values()


def test_several_fields_as_an_array():
    z = ZSet({"a": (2**62 + 1, 0.5)}, scores=(int, float))
    array = numpy.asarray(z.values())
    assert array.dtype == [("score_0", "int64"), ("score_1", "float64")]
    assert array.tolist() == [(2**62 + 1, 0.5)]
    assert numpy.asarray(z.items()).tolist() == [["a", (2**62 + 1, 0.5)]]


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [
        (str, "имя\0", "имя\0"),
        (str, numpy.str_("Tom"), "Tom"),
        (bytes, bytearray(b"\xff"), b"\xff"),
        (bytes, memoryview(b"ab"), b"ab"),
    ],
)
def test_payloads_as_users_bring_them(kind, given, stored):
    z = ZSet([("a", 1, given), ("e", 1)], payloads=kind)
    z.add("b", 1, payload=given)
    z.add_many([["c", 1, given], ("c", 2, None)])
    z.update(iter([("d", 1, given)]))
    z.set_payload("e", given)
    assert [(type(p), p) for p in map(z.get_payload, z)] == [(kind, stored)] * 5


def test_a_generator_of_triples_is_taken_in_chunks():
    rows = [(n, n, str(n) * 9 if n % 3 else None) for n in range(5000)]
    assert ZSet(iter(rows), members=int, payloads=str).range_by_score(with_payloads=True) == rows


def test_a_payload_past_the_size_limit():
    z = ZSet(payloads=bytes)
    with pytest.raises(ValueError, match="512 MiB"):
        z.add("a", 1, payload=bytes(2**29 + 1))
    assert not z


def test_a_payload_that_is_not_utf8_loads_only_as_bytes():
    snapshot = bytearray(ZSet([("a", 1, "\x7f")], payloads=str).serialize())
    assert snapshot[-9] == 0x7F
    snapshot[-9] = 0xFF
    snapshot[-8:] = xxhash.xxh64(snapshot[56:-8]).intdigest().to_bytes(8, "little")
    with pytest.raises(ValueError, match="not UTF-8: load the set with payloads=bytes"):
        ZSet.deserialize(snapshot)
    assert ZSet.deserialize(snapshot, payloads=bytes).get_payload("a") == b"\xff"


@every_size
def test_a_loop_may_write_payloads(size):
    members = [f"{n:03}" for n in range(size)]
    z, seen = ZSet(dict.fromkeys(members, 0), payloads=str), []
    for member in z:
        seen.append(member)
        for other in members[len(seen) :][:3]:
            assert z.add(other, 0, payload=member * len(seen)) is Outcome.UNCHANGED
    assert seen == members


@every_size
def test_a_loop_outlasts_the_first_sum(size):
    members = [f"{n:03}" for n in range(size)]
    z = ZSet(dict.fromkeys(members, 1))
    assert [(member, z.sum_by_score()) for member in z] == [(m, size) for m in members]


def test_setdefault_on_a_full_set():
    z = ZSet({"a": 1, "b": 2}, max_size=2)
    assert (z.setdefault("c", 3), z) == (3, {"a": 1, "b": 2})
    assert (z.setdefault("c", 0), z) == (0, {"c": 0, "a": 1})


def test_sum_by_rank_takes_ranks_as_a_slice_does():
    scores = [2**n for n in range(9)]
    z = ZSet(enumerate(scores), members=int, scores=int)
    ranks = [None, 0, 3, -2, 9, -10, 10**30, -(10**30), numpy.int8(4)]
    for start in ranks:
        for stop in ranks:
            assert z.sum_by_rank(start, stop) == sum(scores[start:stop])
            assert z.sum_by_rank(start, stop, reverse=True) == sum(scores[::-1][start:stop])
