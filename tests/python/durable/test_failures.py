"""A durable set beside kill -9, a fork, a full disk, a damaged file and a lack of memory."""

import errno
import itertools
import operator
import os
import random
import signal
import threading
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context

import pytest
from calls import CALLS, RECORD_CALLS, Clock, Plain, Records
from out_of_memory import failing_once, room_for
from platforms import skip_on_windows
from processes import in_forked_child, in_new_process, spawn
from zset import ZSet

THREADS = 4
KILLS = int(os.environ.get("KILLS", "3"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "board.zset"


def state_of(z):
    return z.range_by_score(with_payloads=bool(z.payloads)), [z.get_ttl(m) for m in z]


def writes(maker):
    """Each call that changes the set that `maker` fills for it: its name and its maker."""
    extra = {"clear": lambda z, a: z.clear}
    extra["slice del"] = lambda z, a: partial(operator.delitem, z.keys(), slice(2, 9))
    for name, make in ((CALLS if maker is Plain else RECORD_CALLS) | extra).items():
        z = maker(str).filled(12, name)
        before = state_of(z)
        make(z, maker(str))()
        if name != "init" and state_of(z) != before:
            yield pytest.param(maker, name, make, id=f"{maker.__name__} {name}")


each_write = pytest.mark.parametrize(("maker", "name", "make"), [*writes(Plain), *writes(Records)])


def filled(path, maker, name, **options):
    maker(str).filled(12, name).save(path)
    return ZSet.open(path, clock=Clock(), **options)


# ---- kill -9 ----


def write_for_ever(path, sync, acknowledged, progress):
    """Each thread raises all ten of its members together. One more compacts the file."""
    z = ZSet.open(path, sync=sync, scores=int)

    def write(me):
        for turn in itertools.count(z.get(f"{me} 0", 0) + 1):
            z.update({f"{me} {n}": turn for n in range(10)})
            acknowledged[me] = turn
            if turn % 50 == 0:
                progress.release()

    for me in range(THREADS):
        threading.Thread(target=write, args=[me]).start()
    while True:
        z.save(z.path)


@pytest.mark.parametrize("sync", [True, False])
def test_kill_9_loses_no_acknowledged_write_and_splits_no_batch(path, sync):
    context, rng = get_context("spawn"), random.Random(sync)
    acknowledged = context.RawArray("q", THREADS)
    for _ in range(KILLS):
        progress = context.Semaphore(0)
        writer = spawn(write_for_ever, path, sync, acknowledged, progress)
        try:
            for _ in range(rng.randint(4, 12) * (1 if sync else 100)):
                assert progress.acquire(timeout=60)
            with pytest.raises(BlockingIOError, match="RedisZSet"):
                ZSet.open(path)
            earlier, loaded = list(acknowledged), ZSet.load(path)
        finally:
            writer.kill()
            writer.join()
        with ZSet.open(path) as z:
            z.check()
            for me in range(THREADS):
                members = [f"{me} {n}" for n in range(10)]
                [turn], [loaded_turn] = ({s.get(m, 0) for m in members} for s in (z, loaded))
                assert turn - acknowledged[me] in (0, 1)
                assert earlier[me] <= loaded_turn <= turn
                acknowledged[me] = turn
        assert list(path.parent.iterdir()) == [path]


# ---- Writes that are refused ----


@each_write
def test_a_forked_child_reads_and_cannot_write(path, maker, name, make):
    def child():
        with pytest.raises(BlockingIOError, match="RedisZSet") as raised:
            make(z, maker(str))()
        assert (raised.value.filename, state_of(z)) == (str(path), before)
        z.save(path.with_name("copy"))
        z.close()

    with filled(path, maker, name, sync=False) as z:
        before = state_of(z)
        in_forked_child(child)
        assert state_of(ZSet.load(path.with_name("copy"), clock=Clock())) == before
        with pytest.raises(BlockingIOError):
            ZSet.open(path)
        make(z, maker(str))()
        assert state_of(ZSet.load(path, clock=Clock())) == state_of(z) != before


@contextmanager
def files_limited_to(size):
    """Python ignores SIGXFSZ, so a write past the limit fails with EFBIG."""
    skip_on_windows("resource limits")
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def fill_the_journal(z):
    """Until the disk refuses the smallest of changes, which it leaves undone."""
    with pytest.raises(OSError, match="too large"):
        while True:
            z.add("", z.values()[0])
            del z[""]


@each_write
def test_a_write_that_the_disk_refuses_changes_nothing(path, maker, name, make):
    with filled(path, maker, name, sync=False) as z:
        with files_limited_to(0):
            fill_the_journal(z)
            before = state_of(z)
            with pytest.raises(OSError) as raised:
                make(z, maker(str))()
        assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(path))
        assert state_of(ZSet.load(path, clock=Clock())) == state_of(z) == before
        make(z, maker(str))()
        after = state_of(z)
    assert state_of(ZSet.load(path, clock=Clock())) == after != before


def test_a_failed_compaction_fails_no_write(path):
    with ZSet.open(path) as z:
        z.update((str(n), n) for n in range(1000))
        with files_limited_to(100), pytest.raises(OSError, match="too large"):
            z.save(z.path)
        z["tom"] = 1
    assert len(ZSet.load(path)) == 1001
    assert list(path.parent.iterdir()) == [path]


@each_write
def test_after_a_memory_error_the_set_and_its_file_agree(path, maker, name, make):
    for allocation in itertools.count():
        with filled(path, maker, name, sync=False) as z:
            result = failing_once(allocation, make(z, maker(str)))
            assert state_of(ZSet.load(path, clock=Clock())) == state_of(z)
        if result is not MemoryError:
            break


def run_out_of_memory(path):
    rows = [(f"{n:02000}", n) for n in range(20_000)]
    with ZSet.open(path, sync=False) as z:
        with room_for(16), pytest.raises(MemoryError):
            for first in range(0, len(rows), 100):
                z.add_many(rows[first : first + 100])
        z.check()
        assert z.items()[:] == ZSet.load(path).items()[:] == rows[: len(z)]


def test_when_the_library_runs_out_of_memory_the_set_and_its_file_agree(path, monkeypatch):
    monkeypatch.setenv("MIMALLOC_ARENA_RESERVE", "0")
    in_new_process(run_out_of_memory, path)


# ---- Damage ----


def test_a_torn_end_is_dropped_and_each_call_is_whole(path):
    torn = path.with_name("torn")
    with ZSet.open(path, sync=False) as z:
        z.update((f"kept {n}", n) for n in range(9))
        z.sync()
        start = len(path.read_bytes().rstrip(b"\0"))
        states = [z.items()[:]]
        for call in (
            lambda: z.update(amy=1, tom=2),
            lambda: operator.delitem(z.keys(), slice(None, None, 3)),
            lambda: z.trim(4),
            z.clear,
        ):
            call()
            states.append(z.items()[:])
        data = path.read_bytes()
    seen = []
    for end in range(start + 8, len(data.rstrip(b"\0")) + 9):
        torn.write_bytes(data[:end])
        seen.append(states.index(ZSet.load(torn).items()[:]))
    assert (seen, set(seen)) == (sorted(seen), set(range(len(states))))

    torn.write_bytes(data[: start + 8 + seen.index(2) - 1])
    with ZSet.open(torn) as z:
        z["zed"] = 99
    assert ZSet.load(torn).items()[:] == [*states[1], ("zed", 99)]


@pytest.mark.parametrize("read", [ZSet.open, ZSet.load])
@pytest.mark.parametrize("member", [b"in the snapshot", b"in the journal"])
def test_damage_to_what_was_synced_is_an_error_that_leaves_the_file(path, member, read):
    ZSet({"in the snapshot": 1}).save(path)
    with ZSet.open(path, sync=False) as z:
        z["in the journal"] = 2
    damaged = path.read_bytes().replace(member, member.upper())
    path.write_bytes(damaged)
    with pytest.raises(ValueError, match=r"damaged.*board\.zset"):
        read(path)
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("sync", [True, False])
def test_a_file_truncated_under_the_set_does_not_take_the_process_down(path, sync):
    def child():
        signal.signal(signal.SIGBUS, signal.SIG_DFL)
        z, kept = ZSet.open(path, sync=sync), {"tom": 1}
        z.update(kept)
        os.truncate(path, 0)
        for n in range(200):
            try:
                z[str(n) * 50] = n
                kept[str(n) * 50] = n
            except OSError:
                pass
        z.check()
        assert kept.items() <= z.items()

    in_forked_child(child)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_save_does_not_seem_to_restore_a_deleted_file(path, is_replaced, monkeypatch):
    skip_on_windows("sure way to take the name from a file that is open")
    monkeypatch.chdir(path.parent)
    with ZSet.open(path) as z:
        z["tom"] = 1
        path.unlink()
        if is_replaced:
            ZSet({"amy": 2}).save(path)
        for name in path, path.name:
            with pytest.raises(FileNotFoundError):
                z.save(name)
        z.save("rescued")
    assert ZSet.load("rescued") == {"tom": 1}
    assert ZSet.load(path) == {"amy": 2} if is_replaced else not path.exists()
