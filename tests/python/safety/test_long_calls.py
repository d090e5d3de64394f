"""Calls that let other threads run, and what those threads may do meanwhile."""

import itertools
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import zset
from platforms import skip_on_windows
from processes import in_forked_child, in_new_process
from programs import run
from zset import ZSet

SIZE = 60_000
MEMBERS = [f"player {n:020}" for n in range(SIZE)]
SPREAD = MEMBERS[:: SIZE // 20]

LONG_READS = {
    "copy": ZSet.copy,
    "serialize": lambda z: ZSet.deserialize(z.serialize()),
    "pickle": lambda z: pickle.loads(pickle.dumps(z)),
    "constructor": ZSet,
    "union": lambda z: zset.union([z, z], aggregate="max"),
    "intersection": lambda z: zset.intersection([z, z], aggregate="max"),
    "difference": lambda z: zset.difference([z, ZSet()]),
    "subset": lambda z: z.subset(MEMBERS),
}


@pytest.fixture(scope="module")
def original():
    return ZSet(dict.fromkeys(MEMBERS, 0))


@contextmanager
def switch_interval(seconds):
    before = sys.getswitchinterval()
    sys.setswitchinterval(seconds)
    try:
        yield
    finally:
        sys.setswitchinterval(before)


@contextmanager
def repeating(*calls):
    """Makes each call over and over, in a thread of its own, from before the block to its end."""
    stop, started = threading.Event(), threading.Barrier(len(calls) + 1)

    def repeat(call):
        started.wait()
        while not stop.is_set():
            call()

    with switch_interval(1e-4), ThreadPoolExecutor(len(calls)) as pool:
        threads = [pool.submit(repeat, call) for call in calls]
        try:
            started.wait()
            yield
        finally:
            stop.set()
        for thread in threads:
            thread.result()


def runs_beside(call, other=lambda: None, attempts=200):
    """Whether a second thread completes `other` in the middle of `call`.

    The interpreter is told never to switch threads, so only `call` itself can let that one run.
    """
    stop, turns = threading.Event(), []

    def take_turns():
        while not stop.wait(1e-5):
            turns.append(other())

    thread = threading.Thread(target=take_turns)
    with switch_interval(1000):
        thread.start()
        try:
            for _ in range(attempts):
                before = len(turns)
                call()
                if len(turns) > before:
                    return True
            return False
        finally:
            stop.set()
            thread.join()


@pytest.mark.skipif(not getattr(sys, "_is_gil_enabled", lambda: True)(), reason="there is no GIL")
def test_short_calls_keep_the_gil(original):
    small = ZSet(dict.fromkeys(SPREAD, 0))
    for call in (small.copy, small.serialize, lambda: zset.intersection([original, small])):
        assert not runs_beside(call)


@pytest.mark.parametrize(
    "call",
    [
        *(call for name, call in LONG_READS.items() if name not in ("serialize", "pickle")),
        *(ZSet.serialize, pickle.dumps, ZSet.check, ZSet.__arrow_c_stream__, lambda z: z == z),
        lambda z: zset.intersection_size([z, z]),
    ],
)
def test_another_thread_reads_during_a_long_read(original, call):
    assert runs_beside(lambda: call(original), lambda: original.standings(3))


def test_other_threads_run_during_calls_on_files(original, tmp_path):
    path, z, opened = tmp_path / "board", original.copy(), []
    snapshot, rows = z.serialize(), z.items()[:]
    assert runs_beside(lambda: z.save(path), lambda: z.incr("tom"))
    assert runs_beside(lambda: ZSet.load(path, members=bytes))
    assert runs_beside(lambda: ZSet.deserialize(snapshot, members=bytes))
    fresh = (tmp_path / str(n) for n in itertools.count())
    assert runs_beside(lambda: opened.append(ZSet.open(next(fresh))))
    opened += [ZSet.open(next(fresh), sync=False) for _ in range(50)]
    assert runs_beside(lambda: (opened[-1].update(rows), opened.pop().close()), attempts=50)
    for each in opened:
        each.close()
    with ZSet.open(path) as z:
        assert runs_beside(lambda: z.incr("tom"), lambda: z.rank("tom"), attempts=5000)
    with ZSet.open(path, sync=False) as z:
        assert runs_beside(lambda: (z.incr("tom"), z.sync()), lambda: z.incr("amy"), attempts=5000)


@pytest.mark.parametrize("name", LONG_READS)
def test_long_reads_are_atomic_and_starve_no_writer(original, name):
    z, reads = original.copy(), []

    def read():
        result = LONG_READS[name](z)
        assert (len(result), len(set(result.get_many(SPREAD)))) == (SIZE, 1)
        reads.append(name)

    with repeating(read, read, read):
        turn = 0
        while min(len(reads), turn := turn + 1) < 10:
            z.update(dict.fromkeys(SPREAD, turn))
    z.check()


def test_a_save_holds_one_moment_and_the_later_one_wins(original, tmp_path):
    z, turns = original.copy(), itertools.count()

    def save():
        before = z[SPREAD[0]]
        z.save(tmp_path / "board")
        [turn] = set(ZSet.load(tmp_path / "board").get_many(SPREAD))
        assert turn >= before

    with repeating(lambda: z.update(dict.fromkeys(SPREAD, next(turns))), save):
        for _ in range(3):
            save()


def test_expiry_totals_and_init_wait_for_long_reads():
    now = 0

    def fill(z):
        z.__init__(ttl=10**9, clock=clock)
        z.add_many(dict.fromkeys(MEMBERS, 1))
        return z

    def clock():
        return now

    def read(call):
        result = call()
        result.check()
        assert len(set(result.values()[::500])) <= 1

    a, b = fill(ZSet()), fill(ZSet())
    with repeating(lambda: read(a.copy), lambda: read(b.copy)):
        for first in range(0, 5000, 1000):
            for z in (a, b):
                z.add_many(dict.fromkeys(MEMBERS[first : first + 1000], 1), ttl=1)
            now += 1
            assert zset.intersection_size([a, b]) == a.sum_by_rank() == SIZE - first - 1000
        assert len(fill(a)) == SIZE


def test_close_waits_for_the_calls_in_flight(original, tmp_path):
    def until_closed(call):
        with pytest.raises(ValueError, match="closed"):
            while True:
                call()
                started.release()

    def close():
        z.close()
        return ZSet().save(path)  # which needs the file to be released

    for turn in range(3):
        path, started = tmp_path / str(turn), threading.Semaphore(0)
        original.save(path)
        z = ZSet.open(path)
        calls = [z.copy, z.serialize, z.sync, *[lambda z=z: z.incr("tom")] * 4]
        with ThreadPoolExecutor(len(calls) + 2) as pool:
            threads = [pool.submit(until_closed, call) for call in calls]
            for _ in range(50):
                started.acquire()
            threads += [pool.submit(close), pool.submit(close)]
            for thread in threads:
                thread.result()


def test_threads_that_share_syncs_lose_no_write(tmp_path):
    with ZSet.open(tmp_path / "board", scores=int) as z, ThreadPoolExecutor(16) as pool:
        assert sorted(pool.map(z.incr, ["tom"] * 800)) == list(range(1, 801))
        assert ZSet.load(z.path) == {"tom": 800}


def test_a_forked_child_does_not_wait_for_the_parents_threads(original, tmp_path):
    z, durable = original.copy(), ZSet.open(tmp_path / "durable")

    def child():
        z["child"] = 1
        assert z.copy()["child"] == 1
        z.save(tmp_path / "child")
        z.clear()
        durable.close()

    work = [z.copy, z.serialize, lambda: z.incr("tom"), lambda: z.save(tmp_path / "parent")]
    with durable, repeating(*work, lambda: durable.incr("tom")):
        for _ in range(8):
            in_forked_child(child)


def use_the_set_in_signal_handlers(path):
    z, durable = ZSet(dict.fromkeys(MEMBERS, 0)), ZSet.open(path)
    handled = []

    def handler(*_):
        z.incr("handler")
        durable.incr("handler")
        handled.append(len(z.copy()))
        signal.setitimer(signal.ITIMER_REAL, 0.001 if len(handled) < 20 else 0)

    signal.signal(signal.SIGALRM, handler)
    with durable, repeating(z.serialize):
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        while len(handled) < 20:
            z.copy()
            z.incr("main")
            durable.incr("main")
        assert z["handler"] == durable["handler"] == 20


def test_a_signal_handler_may_use_a_set_that_its_thread_is_using(tmp_path):
    skip_on_windows("SIGALRM")
    in_new_process(use_the_set_in_signal_handlers, tmp_path / "board")


EXIT_BESIDE_DAEMONS = """
import itertools, sys, threading, time
from zset import ZSet

class Last:
    def __del__(self):
        self.z.copy()
        self.z["last"] = 1
        self.z.close()

last = Last()
z = last.z = ZSet.open(sys.argv[1])
z.update((f"{n:040}", n) for n in range(50_000))
for call, argument in [(ZSet.check, z), (ZSet.sync, z), (z.discard, "tom")] * 2:
    # No Python frame of these threads keeps this module, and so `last`, alive.
    calls = map(call, itertools.repeat(argument))
    threading.Thread(target=any, args=[calls], daemon=True).start()
time.sleep(0.05)
"""


def test_a_finalizer_does_not_wait_for_daemon_threads_at_exit(tmp_path):
    run(sys.executable, "-c", EXIT_BESIDE_DAEMONS, tmp_path / "board")
    assert "last" in ZSet.load(tmp_path / "board")
