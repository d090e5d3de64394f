"""Expiry in Python: clocks, loops, pickles and the collector. The vectors have the rest."""

import copy
import gc
import math
import pickle
import random
import time
import weakref
from datetime import timedelta
from fractions import Fraction
from unittest.mock import Mock

import numpy
import pytest
import zset
from calls import RECORD_CALLS, SIZES, Clock, Plain, Records
from zset import ZSet

every_size = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
COPIERS = [copy.deepcopy, lambda z: pickle.loads(pickle.dumps(z))]


class Game:
    def __init__(self):
        self.time = 0
        self.board = ZSet({"tom": 1}, ttl=10, clock=self.now)

    def now(self):
        return self.time


class SelfTimed(ZSet):
    def __init__(self):
        super().__init__(ttl=10, clock=self.now)
        self.time = 0

    def now(self):
        return self.time


class OwnState(ZSet):
    def __getstate__(self):
        return ["mine"]

    def __setstate__(self, state):
        self.restored = state


@pytest.mark.parametrize(
    "ttl",
    [90, 90.0, Fraction(90), timedelta(seconds=90), numpy.timedelta64(90_000, "ms")],
    ids=repr,
)
def test_a_ttl_is_seconds_or_a_duration(ttl):
    z = ZSet(ttl=math.inf, clock=Clock())
    z.add("a", 1, ttl=ttl)
    z.incr("b", ttl=ttl)
    z.add_many({"c": 1}, ttl=ttl)
    z.geo_add("d", lon=0, lat=0, ttl=ttl)
    z["e"] = 1
    z.set_ttl("e", ttl)
    assert [*map(z.get_ttl, "abcde"), ZSet(ttl=ttl).ttl] == [90] * 6


def test_deadlines_by_the_systems_clock_are_unix_times():
    before = time.time()
    z = ZSet({"a": 1}, ttl=3600)
    after = time.time()
    assert 0 < z.get_ttl("a") <= 3600
    assert "a" in ZSet.deserialize(z.serialize(), clock=lambda: before + 3599.99)
    assert "a" not in ZSet.deserialize(z.serialize(), clock=lambda: after + 3600.01)


def test_a_set_without_a_ttl_has_members_that_never_expire():
    z = ZSet({"a": 1}, clock=lambda: 1 / 0)
    assert (z.get_ttl("a"), z.get_ttl("b")) == (math.inf, None)


@pytest.mark.parametrize("name", RECORD_CALLS)
def test_a_call_reads_the_clock_once_and_sees_nothing_that_is_due(name):
    def run(prepare):
        arguments = Records()
        z = arguments.filled(40, name)
        prepare(z)
        call = RECORD_CALLS[name](z, arguments)
        z.clock.now, z.clock.reads = z.clock.now + 1, 0
        result = call()
        assert z.clock.reads == 1
        return result, z.standings(None, with_payloads=True)

    due = [Plain().member(n) for n in (0, 3, 6, 39)]
    assert run(lambda z: [z.set_ttl(m, 1) for m in due]) == run(lambda z: [*map(z.discard, due)])


@pytest.mark.parametrize(
    "take", [ZSet.update, ZSet.add_many, lambda z, other: z.__init__(other, ttl=9, clock=z.clock)]
)
def test_two_sets_with_one_clock_read_it_once(take):
    clock = Mock(return_value=0)
    z, other = ZSet(ttl=9, clock=clock), ZSet({"a": 1}, ttl=5, clock=clock)
    clock.reset_mock()
    clock.return_value = 2
    take(z, other)
    assert clock.call_count == 1
    assert z.get_ttl("a") == 9


def test_a_ttl_too_small_for_the_clock_lasts_until_the_clock_moves():
    clock = Mock(return_value=2**60)
    z = ZSet({"a": 1}, ttl=10, clock=clock)
    z.add("b", 2, ttl=1)
    assert list(z) == ["a", "b"]
    clock.return_value += 1000
    assert not z


def test_every_way_to_look_misses_an_expired_member(tmp_path):
    looks = [
        lambda z: (len(z), bool(z), repr(z), repr(z.items())),
        lambda z: (z == {"b": 2}, z == ZSet({"b": 2}), ZSet({"b": 2}) == z),
        lambda z: (1 in z.values(), ("a", 1) in z.items(), "a" in z.keys()),  # noqa: SIM118
        lambda z: numpy.asarray(z.values()).tolist(),
        lambda z: ZSet(z),
        lambda z: z.setdefault("a", 5),
        lambda z: z.save(tmp_path / "z") or ZSet.load(tmp_path / "z", clock=Clock(0)),
        lambda z: ZSet.deserialize(z.serialize(), clock=Clock(0)),
    ]
    for look in looks:
        z, twin = ZSet({"a": 1, "b": 2}, ttl=9, clock=Clock()), ZSet({"b": 2}, ttl=9, clock=Clock())
        z.set_ttl("a", 1)
        z.clock.now += 1
        assert look(z) == look(twin)


@pytest.mark.parametrize(
    ("time", "error"),
    [("5", TypeError), (None, TypeError), (math.nan, ValueError), (math.inf, ValueError)],
)
def test_a_clock_that_returns_no_time_changes_nothing(time, error):
    z = ZSet({"a": 1}, ttl=10, clock=Clock(0))
    z.clock.now = time
    for call in (
        lambda: z.add("b", 2),
        lambda: len(z),
        lambda: "a" in z,
        lambda: next(iter(z)),
        lambda: zset.union([z]),
        lambda: z.__init__({"b": 2}, ttl=1, clock=z.clock),
        z.clear,
    ):
        with pytest.raises(error, match="clock"):
            call()
    z.clock.now = 4
    assert (z, z.get_ttl("a")) == ({"a": 1}, 6)


def test_a_clock_that_runs_out_does_not_end_a_loop():
    z = ZSet({"a": 1, "b": 2, "c": 3}, ttl=10, clock=iter([0, 0, 0]).__next__)
    with pytest.raises(RuntimeError, match="clock raised StopIteration"):
        list(iter(z))


def test_a_subclass_with_its_own_setattr_keeps_its_clock():
    class Attributes(ZSet):
        __setattr__ = ZSet.__setitem__

    z = Attributes({"a": 1}, ttl=10, clock=Clock())
    assert (copy.copy(z).clock, copy.copy(z)) == (z.clock, {"a": 1})


def test_a_clock_that_calls_its_set_is_a_recursion_error():
    z = ZSet(ttl=1, clock=lambda: len(z))
    with pytest.raises(RecursionError):
        z.add("a", 1)


def test_only_members_and_scores_come_from_another_set():
    options = {"payloads": str, "ttl": 10, "clock": Clock()}
    source = ZSet([("a", 1, "A")], **options)
    source.set_ttl("a", 3)
    made, updated = ZSet(source, **options), ZSet(**options)
    updated.update(source)
    for z in made, updated:
        assert (z, z.get_payload("a"), z.get_ttl("a")) == ({"a": 1}, None, 10)


def test_copies_and_results_carry_the_clock():
    z = ZSet({"a": 1}, ttl=10, clock=Clock())
    plain = ZSet({"a": 2})
    results = [z.copy(), copy.copy(z), z.subset(["a"]), zset.difference([z])]
    results += [zset.union([plain, z]), zset.intersection([plain, z])]
    assert [result.clock for result in results] == [z.clock] * 6
    assert zset.difference([plain, z]).clock is None
    z.clock.now += 10
    assert [len(result) for result in results] == [0, 0, 0, 0, 1, 0]


def test_bound_methods_of_one_object_are_one_clock():
    game = Game()
    assert zset.union([game.board, ZSet({"tom": 2}, ttl=5, clock=game.now)]) == {"tom": 3}
    with pytest.raises(ValueError, match="clock"):
        zset.union([game.board, Game().board])


def test_sets_on_different_clocks_compare_and_subtract():
    a, b = (ZSet({"x": 1, "y": 1}, ttl=10, clock=Clock(now)) for now in (0, 500))
    b.set_ttl("y", 1)
    a.clock.reads, b.clock.reads, b.clock.now = 0, 0, 501
    assert zset.difference([a, b, b]) == ZSet({"y": 1})
    assert b.clock.reads == 1
    assert (zset.intersection_size([a, b]), a == b) == (1, False)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_clock_that_leads_back_to_its_set_is_copied_with_it(copier):
    board = copier(Game().board)
    game = board.clock.__self__
    assert game.board is board
    game.time = 4
    assert board.get_ttl("tom") == 6
    game = copier(game)
    assert game.board.clock.__self__ is game
    twin = copier(SelfTimed())
    assert (twin.clock.__self__ is twin, twin.time) == (True, 0)


@pytest.mark.parametrize("copier", [copy.copy, *COPIERS])
def test_a_subclass_with_its_own_state_keeps_its_clock(copier):
    twin = copier(OwnState({"a": 1}, ttl=10, clock=Clock(7)))
    assert (twin.restored, twin.clock.now, twin.get_ttl("a")) == (["mine"], 7, 10)


@pytest.mark.parametrize("hold", [lambda z: z, ZSet.copy, ZSet.keys, iter])
def test_a_cycle_through_a_clock_is_collected(hold):
    clock = Clock()
    clock.held = hold(ZSet(ttl=1, clock=clock))
    references = weakref.ref(clock), weakref.ref(SelfTimed())
    del clock
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_only_a_set_with_a_clock_costs_the_collector_anything():
    z = ZSet(ttl=1)
    assert not gc.is_tracked(z)
    z.__init__(ttl=1, clock=Clock())
    assert gc.is_tracked(z)


@every_size
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("length", [0, 3000])
@pytest.mark.parametrize("ties", ["member", "arrival"])
def test_a_loop_skips_what_expires_and_outlasts_other_changes(ties, length, reverse, size):
    rng = random.Random(size)
    rows = [(f"{n:03}".ljust(length), (n // 7, 0.5)) for n in range(size)]
    deadlines = {member: rng.uniform(1, size) for member, _ in rows}
    z = ZSet(scores=(int, float), ties=ties, payloads=str, ttl=1, clock=Clock(0))
    for member, score in rows:
        z.add(member, score, ttl=deadlines[member])
    ahead, seen = iter(rows[::-1] if reverse else rows), 0
    for entry in z.items(reverse=reverse):
        assert entry == next(row for row in ahead if deadlines[row[0]] > z.clock.now)
        seen += 1
        z.set_payload(rng.choice(z.keys()), "x" * rng.randrange(200))
        z.sum_by_rank()
        z.clock.now += rng.choice([0, 0, 1, 4])
    assert all(deadlines[member] <= z.clock.now for member, _ in ahead)
    assert size / 4 < seen < size


def test_a_loop_still_notices_a_real_change():
    z = ZSet({"a": 1, "b": 2, "c": 3}, ttl=10, clock=Clock())
    iterator = iter(z)
    next(iterator)
    z["a"] = 1
    assert next(iterator) == "b"
    z["a"] = 4
    with pytest.raises(RuntimeError, match="changed"):
        next(iterator)
