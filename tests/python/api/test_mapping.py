"""ZSet as a MutableMapping, and its views and iterators, against a dict and a list."""

import bisect
import itertools
import operator
import pickle
import random
import sys
import tracemalloc
from collections import Counter, UserDict, abc
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from unittest.mock import ANY

import numpy as np
import pytest
from calls import SIZES, Plain, outcome
from sought_scores import SOUGHT_SCORES, STORED_SCORES
from zset import Outcome, ZSet

SCORES = {"jerry": 85, "tom": 90, "spike": 95}


class KeysOnly:
    """The least that dict.update takes as a mapping."""

    def keys(self):
        return SCORES.keys()

    def __getitem__(self, member):
        return SCORES[member]


@pytest.fixture(params=[128, 0], ids=SIZES)
def z(request):
    return ZSet(SCORES, listpack_entries=request.param)


def test_the_abstract_types(z):
    assert isinstance(z, abc.MutableMapping)
    assert isinstance(z, abc.Reversible)
    assert not isinstance(z, abc.Hashable | abc.Sequence)
    assert isinstance(z.keys(), abc.KeysView)
    assert isinstance(z.values(), abc.ValuesView)
    assert isinstance(z.items(), abc.ItemsView)
    assert isinstance(iter(z), abc.Iterator)


@pytest.mark.parametrize(
    "use",
    [
        len,
        bool,
        list,
        dict,
        lambda m: {**m},
        lambda m: list(reversed(m)),
        lambda m: "{tom:.0f}".format_map(m),
        lambda m: ("tom" in m, "tyke" in m, m["tom"]),
        lambda m: m["tyke"],
        lambda m: (m.get("tom"), m.get("tyke"), m.get("tyke", "none")),
        lambda m: (m.pop("tom"), m.pop("tom", None), m.pop("jerry", 0)),
        lambda m: m.pop("tyke"),
        lambda m: [m.popitem() for _ in range(3)],
        lambda m: [m.popitem() for _ in range(4)],
        lambda m: (m.setdefault("tom", 1), m.setdefault("tom"), m.setdefault("tyke", 99)),
        lambda m: operator.setitem(m, "tom", 1),
        lambda m: operator.delitem(m, "tom"),
        lambda m: operator.delitem(m, "tyke"),
        lambda m: m.update(),
        lambda m: m.update({"tom": 1}, tom=2, self=3, items=4),
        lambda m: m.update([["tyke", 1], iter(("tyke", 2))]),
        lambda m: (m.clear(), len(m), bool(m)),
    ],
)
def test_it_acts_as_a_dict_does(z, use):
    twin = dict(SCORES)
    assert outcome(lambda: use(z)) == outcome(lambda: use(twin))
    assert dict(z.items()) == twin


@pytest.mark.parametrize(
    "items",
    [Counter(SCORES), UserDict(SCORES), MappingProxyType(SCORES), SCORES.items(), KeysOnly()],
)
def test_any_mapping_or_pairs_will_do(items):
    assert ZSet(items).items()[:] == list(SCORES.items())


@pytest.mark.parametrize("wrong_kind", [1, 2**70, 1.5, b"tom", None, [], ("tom",), "\ud800"])
def test_a_lookup_of_the_wrong_kind_finds_nothing(z, wrong_kind):
    assert wrong_kind not in z
    assert (wrong_kind, 90) not in z.items()
    assert z.get(wrong_kind, "none") == "none"
    assert z.get_many([wrong_kind, "tom", wrong_kind]) == [None, 90, None]
    with pytest.raises(KeyError) as raised:
        z[wrong_kind]
    assert raised.value.args == (wrong_kind,)


def test_a_long_batch_of_lookups_with_wrong_kinds_among_them():
    scores = {n: n / 2 for n in range(0, 2000, 3)}
    sought = [str(n) if n % 7 == 0 or 500 < n < 800 else n for n in range(2000)]
    assert ZSet(scores, members=int).get_many(sought) == [scores.get(m) for m in sought]


def test_equality_ignores_order_and_options(z):
    other = ZSet(SCORES, scores=int, descending=True, ties="arrival")
    for equal in (z, other, SCORES, UserDict(SCORES), MappingProxyType(SCORES), ANY):
        assert (z == equal, equal == z, z != equal) == (True, True, False)

    as_bytes = ZSet.deserialize(z.serialize(), members=bytes)
    for unequal in (ZSet(), as_bytes, SCORES | {"tom": 1}, SCORES | {"tyke": 1}, list(z), None):
        assert (z == unequal, unequal == z, z != unequal) == (False, False, True)
    assert ZSet() == ZSet(members=int) == {}
    assert ZSet({"a": 2**53 + 1}, scores=int) != ZSet({"a": 2**53})


def test_match_statements(z):
    match z:
        case [*_] | {"tyke": _}:
            matched = None
        case {"tom": 90, "spike": best, **others}:
            matched = best, others
    assert matched == (95, {"jerry": 85})

    match z.add("tom", 91):
        case Outcome.UPDATED:
            matched = "updated"
    assert matched == "updated"


def test_only_the_unchanged_outcome_is_false(z):
    outcomes = z.add("tyke", 1), z.add("tyke", 2), z.add("tyke", 2)
    assert [(o.name, bool(o)) for o in outcomes] == [
        ("ADDED", True),
        ("UPDATED", True),
        ("UNCHANGED", False),
    ]


def test_keywords_made_at_run_time(z):
    keywords = {"".join(name): value for name, value in [(["mem", "ber"], "tom"), ("nx", 1)]}
    assert z.add(score=1, **keywords) is Outcome.UNCHANGED


def test_getsizeof_counts_the_entries():
    z = Plain(str).filled(1000)
    assert 0 < sys.getsizeof(z) - z.memory_usage() < 200
    assert z.memory_usage() > sum(len(member.encode()) for member in z)


# ---- Views


def view_and_list(size, name, reverse):
    """Members and scores both rise with n."""
    entries = [(1000 + n, n // 2) for n in range(size)][:: -1 if reverse else 1]
    z = Plain().filled(size)
    return z, getattr(z, name)(reverse=reverse), list(getattr(dict(entries), name)())


def selections(size):
    ends = [None, 0, 1, 7, size - 1, size, 10**30, -1, -9, -size, -size - 1, -(10**30)]
    steps = [None, 2, 70, -1, -3, 10**30, -(10**30)]
    return [*ends[1:], *itertools.starmap(slice, itertools.product(ends, ends, steps))]


every_view = pytest.mark.parametrize(
    ("size", "name", "reverse"),
    list(itertools.product([0, *SIZES.values()], ["keys", "values", "items"], [False, True])),
)


@every_view
def test_a_view_reads_as_a_list_does(size, name, reverse):
    _, view, expected = view_and_list(size, name, reverse)
    assert (len(view), list(view), list(reversed(view))) == (size, expected, expected[::-1])
    assert all(item in view for item in expected)
    assert not any(item in view for item in (-1, (1000, -1), (1000, 0, 0), [1000, 0], "a"))
    for key in selections(size):
        assert outcome(lambda k=key: view[k]) == outcome(lambda k=key: expected[k]), key


@every_view
def test_a_view_deletes_as_a_list_does(size, name, reverse):
    full, _, listed = view_and_list(size, name, reverse)
    for key in selections(size):
        z, expected = full.copy(), listed.copy()
        view = getattr(z, name)(reverse=reverse)
        results = [outcome(lambda s=s, k=key: operator.delitem(s, k)) for s in (view, expected)]
        assert (results[0], view[:]) == (results[1], expected), key
        z.check()


@every_view
def test_a_view_is_a_sequence(size, name, reverse):
    _, view, expected = view_and_list(size, name, reverse)
    assert isinstance(view, abc.Sequence)
    count = min(size, 5)
    assert random.Random(1).sample(view, count) == random.Random(1).sample(expected, count)
    for item in expected[7:9]:
        assert bisect.bisect(view, item) == bisect.bisect(expected, item)
    for item in [*expected[:3], None]:
        assert view.count(item) == expected.count(item)
        assert outcome(lambda i=item: view.index(i, 1)) == outcome(
            lambda i=item: expected.index(i, 1)
        )


def test_numpy_reads_a_view_as_an_array():
    z = ZSet({"a\0": 1, "b": 2, "c": 2**62 + 1}, scores=int, descending=True)
    assert np.median(ZSet(SCORES).values()) == 90
    for view, dtype, expected in [
        (z.keys(), object, ["c", "b", "a\0"]),
        (z.values(reverse=True), np.int64, [1, 2, 2**62 + 1]),
        (z.items(), object, [["c", 2**62 + 1], ["b", 2], ["a\0", 1]]),
        (ZSet(members=int).keys(), np.int64, []),
        (ZSet().values(), np.float64, []),
    ]:
        array = np.asarray(view)
        assert (array.dtype, array.tolist()) == (dtype, expected)
    assert np.asarray(z.values(), np.float32).dtype == np.float32
    with pytest.raises(ValueError, match="copy"):
        np.asarray(z.values(), copy=False)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(("scores", "stored"), STORED_SCORES.items())
def test_a_score_is_in_the_values_as_in_a_list(scores, stored, descending):
    for some in (stored, stored[::2], stored[1::2], []):
        z = ZSet(enumerate(some), members=int, scores=scores, descending=descending)
        for value in SOUGHT_SCORES:
            assert (value in z.values()) == (value in some), value


def test_seeking_a_score_builds_no_list():
    values = ZSet(((n, n) for n in range(50_000)), members=int).values()
    sought = [7, 7.5, 2**70, True, Decimal(7), Fraction(1, 3), np.float32(7), 7 + 0j, "7", None]
    tracemalloc.start()
    found = [value in values for value in sought]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [True, False, False, True, True, False, True, True, False, False]
    assert peak < len(values)


def test_a_view_is_live(z):
    view = z.items(reverse=True)
    z["tyke"] = 99
    assert (len(view), view[0]) == (4, ("tyke", 99))


@pytest.mark.parametrize("name", ["keys", "items"])
@pytest.mark.parametrize(
    "operation", ["and_", "or_", "sub", "xor", "eq", "ne", "le", "lt", "ge", "gt"]
)
def test_set_operators(z, name, operation):
    apply = getattr(operator, operation)
    view, expected = getattr(z, name)(), set(getattr(SCORES, name)())
    for scores in ({}, SCORES, {"tom": 90}, {"tom": 1, "tyke": 2}, SCORES | {"tyke": 2}):
        plain = set(getattr(scores, name)())
        assert view.isdisjoint(plain) == expected.isdisjoint(plain)
        for other in (plain, getattr(scores, name)(), getattr(ZSet(scores), name)()):
            assert apply(view, other) == apply(expected, plain)
            assert apply(other, view) == apply(plain, expected)


def test_views_and_iterators_do_not_pickle(z):
    for thing in (z.keys(), z.values(), iter(z)):
        with pytest.raises(TypeError, match="cannot pickle"):
            pickle.dumps(thing)


# ---- Iterators

ITERATORS = [iter, reversed, lambda z: iter(z.values()), lambda z: reversed(z.items())]


@pytest.mark.parametrize("iterate", ITERATORS)
@pytest.mark.parametrize(
    "change",
    [
        lambda z: z.add("tyke", 1),
        lambda z: z.incr("tom", 0.5),
        lambda z: z.add("tom", z.pop("tom")),
        ZSet.clear,
    ],
)
def test_an_iterator_whose_set_changed_keeps_raising(z, iterate, change):
    iterator = iterate(z)
    next(iterator)
    change(z)
    for _ in range(2):
        with pytest.raises(RuntimeError, match="changed during iteration"):
            next(iterator)


def test_a_write_that_changes_nothing_does_not_count(z):
    seen = []
    for member, score in z.items():
        z[member] = score
        z.update(z), z.incr(member, 0), z.add(member, 0, gt=True), z.discard("tyke")
        z.trim(3), z.remove_by_score(0, 1), z.setdefault(member, 1)
        del z.keys()[3:]
        seen.append(member)
    assert seen == list(SCORES)


@pytest.mark.parametrize("iterate", ITERATORS)
def test_a_finished_iterator_stays_finished(z, iterate):
    iterator = iterate(z)
    assert len(list(iterator)) == 3
    z["tyke"] = 99
    assert list(iterator) == []
