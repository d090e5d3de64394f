"""Over a million calls, failing ones too, hold on to no memory.

Each call gets a new set and new arguments, so that a leaked reference is leaked memory.
"""

import copy
import ctypes
import gc
import itertools
import sys
from contextlib import suppress
from datetime import timedelta

import pytest
import zset
from calls import (
    CALLS,
    CONVERTING,
    RECORD_CALLS,
    Clock,
    Hooked,
    HookedRecords,
    Plain,
    Records,
    outcome,
)
from mistakes import MISTAKES
from platforms import IS_WINDOWS
from zset import ZSet

ROUNDS = 4000


class MallocInfo(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = (
        ("before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("between", ctypes.c_size_t * 2),
        ("allocated", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    )


if not IS_WINDOWS:
    mallinfo2 = ctypes.CFUNCTYPE(MallocInfo)(("mallinfo2", ctypes.CDLL(None)))


def held():
    """Python's blocks, and malloc's bytes in units of its smallest block."""
    gc.collect()
    heap = MallocInfo() if IS_WINDOWS else mallinfo2()  # there, only Python's blocks are counted
    return sys.getallocatedblocks() + (heap.mapped + heap.allocated) // 32


@pytest.fixture(autouse=True, scope="module")
def quick_collections():
    gc.freeze()
    yield
    gc.unfreeze()


def leaks(action, rounds=ROUNDS):
    """Whether memory grows in each of two runs: a cache may fill in one."""

    def grows():
        before = held()
        for _ in range(rounds):
            action()
        return held() - before > rounds // 2

    return sum(grows() for _ in range(2)) == 2


def test_a_leak_of_either_kind_is_noticed():
    kept, z = [], ZSet(members=int)
    assert leaks(lambda: kept.append(object()))
    assert IS_WINDOWS or leaks(lambda: z.add(len(z), 0))


@pytest.mark.parametrize("members", [str, int])
@pytest.mark.parametrize("name", CALLS)
def test_calls_that_succeed(name, members):
    arguments = Hooked(lambda: None, members)
    z = arguments.filled(10, name)
    assert not leaks(lambda: CALLS[name](z.copy(), arguments)(), ROUNDS // 2)


@pytest.mark.parametrize("name", CONVERTING)
def test_calls_that_fail_at_each_conversion_in_turn(name):
    def fail_later_each_time():
        for turn in itertools.count():
            countdown = itertools.count(turn, -1)
            with suppress(ZeroDivisionError):
                CALLS[name](z.copy(), Hooked(lambda c=countdown: 1 / next(c), str))()
                break

    z = Plain(str).filled(10, name)
    assert not leaks(fail_later_each_time, ROUNDS // 4)


@pytest.mark.parametrize("name", RECORD_CALLS)
def test_calls_on_records_that_fail_at_each_conversion_and_at_the_clock(name):
    def fail_later_each_time():
        for turn in itertools.count():
            z, countdown = ZSet.deserialize(snapshot, clock=Clock()), itertools.count(turn, -1)
            z.clock.hook = lambda c=countdown: 1 / next(c)
            with suppress(ZeroDivisionError):
                RECORD_CALLS[name](z, HookedRecords(z.clock.hook, str))()
                break

    snapshot = Records(str).filled(10, name).serialize()
    assert not leaks(fail_later_each_time, ROUNDS // 4)


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.source)
def test_mistakes(mistake):
    assert not leaks(lambda: outcome(mistake.make))


def test_clocks_and_their_loops():
    def use():
        z = ZSet({"a": (1, 2)}, scores=(int, int), ttl=timedelta(days=1), clock=Clock())
        repr(z), list(z.items()), copy.deepcopy(z), z == z, zset.difference([z])
        z.__init__(ttl=1, clock=Clock())

    assert not leaks(use, ROUNDS // 4)


def test_iterators_views_and_files(tmp_path):
    def use():
        twin = z.copy()
        repr(twin), next(iter(twin)), list(reversed(twin.items())), 2 in twin.values()
        twin.keys() & {"a"}, twin.ties, ZSet.load(tmp_path / "board")
        with suppress(FileNotFoundError):
            twin.save(tmp_path / "no folder" / "board")

    z = Plain(str).filled(10)
    z.save(tmp_path / "board")
    assert not leaks(use, ROUNDS // 20 if IS_WINDOWS else ROUNDS)  # files are slow under wine
