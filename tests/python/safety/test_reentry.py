"""User code that runs in the middle of a call, and changes the set.

Each call is atomic, so the result must be what it would be had the change come before or after.
"""

import gc
import itertools
import math
from contextlib import contextmanager
from fractions import Fraction

import pytest
import zset
from calls import (
    CALLS,
    CONVERTING,
    CONVERTING_RECORDS,
    RECORD_CALLS,
    SIZES,
    Clock,
    Float,
    Hooked,
    HookedRecords,
    Plain,
    Records,
    outcome,
)
from zset import ZSet

CHANGES = {
    "clear": lambda z: z.clear(),
    "shrink": lambda z: z.trim(7),
    "grow": lambda z: z.update(Plain(z.members).filled(700)),
    "init": lambda z: z.__init__(z.items()[3:20], members=z.members, descending=True),
    "init with integer scores": lambda z: z.__init__(
        dict.fromkeys(z.keys()[:20], 3), members=z.members, scores=int
    ),
}

every_size = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)


def conversions(name, size):
    """How many times a call runs its arguments' code."""
    counter = itertools.count()
    arguments = Hooked(lambda: next(counter))
    CALLS[name](arguments.filled(size, name), arguments)()
    count = next(counter)
    assert count > 0
    return count


def on_turn(turn, action, z):
    counter = itertools.count()
    return lambda: next(counter) == turn and action(z)


def state(z):
    z.check()
    return z.serialize()


@every_size
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("name", CONVERTING)
def test_a_change_during_conversion_comes_before_the_call(name, change, size):
    twin = Plain().filled(size, name)
    change(twin)
    expected = outcome(CALLS[name](twin, Plain())), state(twin)
    for turn in range(conversions(name, size)):
        z = Plain().filled(size, name)
        assert (outcome(CALLS[name](z, Hooked(on_turn(turn, change, z)))), state(z)) == expected


@pytest.mark.parametrize("name", [name for name in CONVERTING if name != "init"])
def test_members_of_the_old_kind_never_reach_a_set_whose_kind_changed(name):
    def to_strings(z):
        z.__init__({"only": 0})

    for turn in range(conversions(name, 40)):
        z = Plain().filled(40, name)
        outcome(CALLS[name](z, Hooked(on_turn(turn, to_strings, z))))
        z.check()
        assert z.items()[:] in ([("only", 0)], [])


@every_size
@pytest.mark.parametrize("name", CONVERTING)
def test_an_exception_during_conversion_passes_through_and_changes_nothing(name, size):
    z = Plain().filled(size, name)
    before = state(z)
    for turn in range(conversions(name, size)):
        with pytest.raises(ZeroDivisionError):
            CALLS[name](z, Hooked(on_turn(turn, lambda _: 1 / 0, z)))()
        assert state(z) == before


@pytest.mark.parametrize(
    "write",
    [
        lambda z, score: z.add("a", score),
        lambda z, score: z.incr("a", score),
        lambda z, score: z.setdefault("a", score),
        lambda z, score: z.add_many([("a", score)]),
        lambda z, score: z.add_many(["a"], [score]),
        lambda z, score: z.incr_many(["a"], score),
        lambda z, score: z.incr_many(["a"], [score]),
        lambda z, score: zset.union([z], weights=[score]),
    ],
)
@pytest.mark.parametrize(("before", "after"), [(float, int), (int, float)])
def test_a_score_is_checked_against_the_kind_that_the_set_has_when_it_is_written(
    write, before, after
):
    class NearlyOne(Fraction):
        def __float__(self):
            z.__init__(scores=after)
            return 1.0

    z = ZSet(scores=before)
    result = outcome(lambda: write(z, NearlyOne(10**30 + 1, 10**30)))
    assert (result is ValueError) == (after is int)


def starting_again(**options):
    def change(z):
        rows = z.items()[3:20] if "scores" not in options else ()
        z.__init__(rows, **{**Records().options(), "clock": z.clock, **options})

    return change


RECORD_CHANGES = {
    **{name: CHANGES[name] for name in ("clear", "shrink")},
    "expire": lambda z: [z.set_ttl(member, 0) for member in z.keys()[::2]],
    "payloads": lambda z: [z.set_payload(member, "x" * 99) for member in z],
    "init": starting_again(),
    "init without a ttl": starting_again(ttl=None),
}
RESHAPINGS = {
    "one field": starting_again(scores=float),
    "more fields": starting_again(scores=(int,) * 8),
    "no payloads": starting_again(payloads=None),
    "bytes": starting_again(payloads=bytes),
    "the system's clock": starting_again(clock=None, ttl=math.inf),
}


def hook_clock(z, change):
    def hook():
        clock.hook = None
        change(z)

    clock = z.clock
    clock.hook = hook


@every_size
@pytest.mark.parametrize("change", RECORD_CHANGES.values(), ids=RECORD_CHANGES)
@pytest.mark.parametrize("name", RECORD_CALLS)
def test_a_change_by_the_clock_comes_before_the_call(name, change, size):
    def run(apply):
        z = Records().filled(size, name)
        call = RECORD_CALLS[name](z, Records())
        apply(z)
        return outcome(call), state(z)

    assert run(lambda z: hook_clock(z, change)) == run(change)


@pytest.mark.parametrize("change", RESHAPINGS.values(), ids=RESHAPINGS)
@pytest.mark.parametrize("name", RECORD_CALLS)
def test_values_are_checked_against_the_options_that_the_clock_leaves(name, change):
    def run(apply):
        z = Records().filled(40, name)
        call = RECORD_CALLS[name](z, Records())
        apply(z)
        result = outcome(call)
        z.check()
        return result, z.items()[:]

    expected, found = run(change), run(lambda z: hook_clock(z, change))
    is_batch = name.startswith(
        ("add_many", "incr_many", "update")
    )  # it was converted for the old options
    assert found == expected or (is_batch and found == (RuntimeError, expected[1]))


@pytest.mark.parametrize("name", RECORD_CALLS)
def test_a_clock_that_raises_or_is_replaced_fails_the_call(name):
    z = Records().filled(40, name)
    call, before = RECORD_CALLS[name](z, Records()), state(z)
    hook_clock(z, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        call()
    assert state(z) == before

    call = RECORD_CALLS[name](z, Records())
    hook_clock(z, starting_again(clock=Clock(0)))
    with pytest.raises(RuntimeError, match="clock changed"):
        call()
    assert len(z) == 17


@pytest.mark.parametrize("name", CONVERTING_RECORDS)
def test_time_that_passes_during_conversion_comes_before_the_call(name):
    def run(make_arguments):
        z = Records().filled(40, name)
        for member in z.keys()[::3]:
            z.set_ttl(member, 1)
        arguments = make_arguments(lambda: setattr(z.clock, "now", 1001))
        return outcome(RECORD_CALLS[name](z, arguments)), state(z)

    assert run(HookedRecords) == run(lambda wait: wait() or Records())


def test_a_score_that_its_own_field_empties():
    score, z = [], ZSet(scores=(float, int))
    score += [Float(score.clear, 1.5), 2]
    z["a"] = score
    assert z == {"a": (1.5, 2)}


def as_finalizer(action):
    class Garbage:
        def __del__(self):
            action()

    cycle = Garbage()
    cycle.itself = cycle


def as_callback(action):
    def callback(*_):
        gc.callbacks.remove(callback)
        action()

    gc.callbacks.append(callback)


@contextmanager
def collecting_after(allocations, register, action):
    """Has the collector run `action` once: that many containers from now, or else at the end."""
    thresholds = gc.get_threshold()
    gc.disable()
    # A container that comes from a free list would not count.
    free_list_fill = [((n,), (n, n), (n, n, n), []) for n in range(2100)]
    gc.collect(0)
    register(action)
    gc.set_threshold(gc.get_count()[0] + allocations)
    gc.enable()
    try:
        yield free_list_fill
    finally:
        gc.set_threshold(*thresholds)
        gc.collect(0)


@pytest.mark.parametrize("register", [as_finalizer, as_callback])
@pytest.mark.parametrize("name", CALLS)
def test_the_collector_never_sees_half_a_call(name, register):
    arguments = Plain(str)

    def prepared():
        z = arguments.filled(300, name)
        return z, CALLS[name](z, arguments)

    def change():
        z.__init__(z.items()[3:20])

    z, call = prepared()
    change()
    change_first = outcome(call), state(z)
    z, call = prepared()
    call_first = outcome(call), change() or state(z)

    for allocations in (1, 2, 3, 5, 9, 17):
        z, call = prepared()
        with collecting_after(allocations, register, change):
            result = outcome(call)
        assert (result, state(z)) in (change_first, call_first)


@pytest.mark.parametrize("name", RECORD_CALLS)
def test_the_collector_never_sees_half_a_call_on_records(name):
    def run(around):
        z = Records(str).filled(300, name)
        call = RECORD_CALLS[name](z, Records(str))
        return around(call, z.clear), state(z)

    def collecting(call, change):
        with collecting_after(allocations, as_finalizer, change):
            return outcome(call)

    change_first = run(lambda call, change: change() or outcome(call))
    call_first = run(lambda call, change: (outcome(call), change())[0])
    for allocations in (1, 2, 5, 17):  # noqa: B007
        assert run(collecting) in (change_first, call_first)


@pytest.mark.parametrize("enabled", [True, False])
def test_calls_leave_the_collector_as_it_was(enabled):
    gc.enable() if enabled else gc.disable()
    try:
        for name, make in CALLS.items():
            outcome(make(Plain().filled(0 if "pop" in name else 40), Plain()))
            assert gc.isenabled() == enabled, name
    finally:
        gc.enable()


def test_a_member_that_dies_as_a_batch_ends_may_change_the_set():
    class Dying(str):
        def __del__(self):
            z.discard("b")

    z = ZSet()
    assert z.add_many((Dying(member), 1) for member in "abc") == (3, 0)
    assert list(z) == ["a", "c"]


def test_a_buffer_that_a_later_argument_resizes_is_read_as_it_was():
    member, z = bytearray(b"x" * 5000), ZSet(members=bytes)
    z.add(member, Float(member.clear, 1.0))
    assert z == {b"x" * 5000: 1}


def test_a_list_that_its_own_item_empties():
    pairs, z = [], ZSet()
    pairs += [["a", 1], ["b", Float(pairs.clear, 2.0)], ["c", 3]]
    z.update(pairs)
    assert z == {"a": 1, "b": 2}


def test_a_dict_that_its_own_value_empties():
    scores, z = {}, ZSet()
    scores |= {"a": Float(scores.clear, 1.0), "b": 2}
    with pytest.raises(RuntimeError, match="dictionary changed"):
        z.update(scores)
    assert not z


def test_a_comparison_that_empties_the_set():
    class Clearing(Fraction):
        def __eq__(self, other):
            z.clear()
            return super().__eq__(other)

    z = ZSet()
    for compare in (
        lambda: Clearing(2) in z.values(),
        lambda: ("b", Clearing(2)) in z.items(),
        lambda: z == {"a": Clearing(1), "b": 2},
    ):
        z.update(a=1, b=2)
        assert compare()
        assert not z


def test_a_path_that_empties_the_set(tmp_path):
    class Clearing:
        def __fspath__(self):
            z.clear()
            return str(tmp_path / "board")

    z = Plain().filled(300)
    z.save(Clearing())
    assert ZSet.load(tmp_path / "board") == {}


@every_size
def test_a_set_fed_from_itself(size):
    z = Plain(str).filled(size)
    before = dict(z)
    z.update(z)
    z.update(z.items(reverse=True))
    z.__init__(z)
    assert z.add_many(z) == (0, 0)
    assert z.subset(z) == z == before
    assert z.get_many(z) == list(before.values())
    assert z.add_many((member + "!", score) for member, score in z.items()) == (size, 0)
    z.check()
