"""What both delay queues promise of times, order and snapshots, on clocks that the tests set."""

import copy
import math
import pickle
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from unittest import mock

import numpy
import pytest
from queue_helpers import HOUR, NOON, Clocks, done, due, in_thread
from queue_model import RandomCalls
from redis_server import WAIT_SECONDS
from zset import ZSet
from zset.queue import DelayQueue


@pytest.fixture
def queue(kind, clocks):
    return kind()


def get(queue, timeout=0):
    return done(queue.get(timeout=timeout))


@pytest.mark.parametrize(
    "when",
    [
        {"delay": 10},
        {"delay": timedelta(seconds=10)},
        {"delay": Fraction(10)},
        {"delay": numpy.float16(10)},
        {"at": NOON + 10},
        {"at": numpy.int64(NOON + 10)},
        {"at": datetime.fromtimestamp(NOON + 10, timezone(timedelta(hours=-7)))},
    ],
    ids=repr,
)
def test_a_job_is_due_at_its_time_and_not_before(queue, clocks, when):
    queue.put("job", **when)
    clocks.elapsed = 9.999
    assert (due(queue), len(queue), "job" in queue) == ([], 1, True)
    clocks.elapsed = 10
    assert (due(queue), len(queue), "job" in queue) == (["job"], 0, False)


def test_the_most_overdue_job_comes_first(queue):
    queue.put("now")
    queue.put("epoch", at=0)
    queue.put("late", delay=-5)
    assert due(queue) == ["epoch", "late", "now"]


@pytest.mark.parametrize("when", [{}, {"at": NOON}])
def test_jobs_due_together_come_in_the_order_last_put(queue, when):
    for job in "cabda":
        queue.put(job, **when)
    assert due(queue) == list("cbda")


@pytest.mark.parametrize("restored", [False, True])
def test_jobs_due_now_keep_their_order_however_now_is_said(kind, restored):
    rng, queue = random.Random(3), kind(members=int)
    nows = [lambda: None, time.time, lambda: datetime.now(timezone.utc)]
    for job in range(600):
        queue.put(-job, at=rng.choice(nows)())
        if restored and job % 5 == 0:
            queue = kind.deserialize(queue.serialize())
    assert [-get(queue, 1) for _ in range(600)] == list(range(600))


@pytest.mark.parametrize("delay", [0, 60])
def test_a_datetime_does_not_overtake_by_what_it_drops(queue, clocks, delay):
    clocks.elapsed = 0.9e-6
    queue.put("c", delay=delay)
    queue.put("b", at=datetime.fromtimestamp(NOON + delay, timezone.utc))
    queue.put("a", at=NOON + delay)
    clocks.elapsed = 61
    assert due(type(queue).deserialize(queue.serialize())) == due(queue) == list("cba")


@pytest.mark.parametrize("step", [0.5, -0.5, 3600, -3600])
def test_a_delay_is_exact_whatever_the_clock_is_set_to(queue, clocks, step):
    queue.put("job", delay=60)
    clocks.started += step
    assert abs(ZSet.deserialize(queue.serialize())["job"] - clocks.time() - 60) < 1
    clocks.elapsed = 59.999
    assert due(queue) == []
    clocks.elapsed = 60
    assert due(queue) == ["job"]


def test_setting_the_clock_moves_dates_but_not_delays(queue, clocks):
    queue.put("delayed", delay=60)
    queue.put("dated", at=NOON + 60)
    clocks.started += 3600
    assert due(queue) == ["dated"]
    queue.put("dated", at=NOON + 60)
    clocks.started, clocks.elapsed = NOON - 3600, 60
    assert due(queue) == ["delayed"]


def test_patching_the_time_module_sets_the_clocks(kind):
    clocks, queue = Clocks(), kind()
    with mock.patch("time.time", clocks.time), mock.patch("time.monotonic", clocks.monotonic):
        queue.put("job", delay=HOUR)
        assert (queue.peek(), due(queue)) == (("job", NOON + HOUR), [])
        clocks.elapsed = HOUR
        assert due(queue) == ["job"]


@pytest.mark.parametrize("storage", ["memory", "snapshots", "file"])
@pytest.mark.parametrize(("members", "payloads"), [(str, None), (bytes, str), (int, bytes)])
def test_random_calls_agree_with_a_model(
    kind, clocks, finish, tmp_path, storage, members, payloads
):
    options, path = {"members": members, "payloads": payloads}, tmp_path / "jobs"
    queue = kind.open(path, sync=False, **options) if storage == "file" else kind(**options)
    calls = RandomCalls(queue, clocks.time(), f"{storage} {members}", finish)
    for _ in range(1200):
        calls.step()
        if (chance := calls.rng.random()) < 0.2:
            clocks.elapsed += calls.seconds(least=0)
            calls.model.now = clocks.time()
        elif chance < 0.22:
            clocks.started += (step := calls.rng.choice([-3, -1.5, 1.5, 3]))
            calls.model.set_clock(step)
            calls.compare()
        elif chance < 0.24 and storage != "memory":
            old = calls.queue
            old.close()
            calls.queue = (
                kind.open(path, sync=False) if old.path else kind.deserialize(old.serialize())
            )
            calls.leases.clear()
            calls.model.reopen()
            calls.compare()
    assert calls.met_every_outcome()
    calls.queue.close()


@pytest.mark.parametrize(("members", "job"), [(str, ""), (bytes, b""), (int, 0)])
def test_a_false_job_is_delivered(kind, members, job):
    queue = kind(members=members)
    queue.put(job)
    assert due(queue) == [job]


@pytest.mark.parametrize(
    ("when", "error", "words"),
    [
        ({"delay": 1, "at": NOON}, ValueError, "not both"),
        ({"delay": math.nan}, ValueError, "delay must be finite"),
        ({"delay": math.inf}, ValueError, "delay must be finite"),
        ({"at": -math.inf}, ValueError, "at must be finite"),
        ({"at": datetime(2030, 1, 1)}, ValueError, "aware"),
        ({"at": timedelta(1)}, TypeError, "as delay"),
        ({"delay": datetime.now(timezone.utc)}, TypeError, "datetime"),
        ({"delay": "5"}, TypeError, "str"),
        ({"nx": "no"}, TypeError, "nx must be True or False"),
        ({"payload": "p"}, TypeError, "make the queue with payloads="),
    ],
)
def test_a_failed_put_leaves_the_job_as_it_was(queue, when, error, words):
    queue.put("job")
    with pytest.raises(error, match=words):
        queue.put("job", **when)
    assert due(queue) == ["job"]


@pytest.mark.parametrize(
    ("members", "job", "payload", "error", "words"),
    [
        (str, 7, None, TypeError, "this queue has members=str, so a job cannot be int"),
        (bytes, None, None, TypeError, "a job cannot be NoneType$"),
        (int, 2**63, None, OverflowError, "a job that is an int must fit in 64 bits"),
        (str, "\ud800", None, UnicodeEncodeError, "for job"),
        (str, "job", b"", TypeError, "this queue has payloads=str, so a payload cannot be bytes"),
    ],
)
def test_errors_speak_of_jobs(kind, members, job, payload, error, words):
    queue = kind(members=members, payloads=str)
    with pytest.raises(error, match=words):
        queue.put(job, payload=payload)
    assert (job in queue, queue.due_at(job), len(queue)) == (False, None, 0)


def test_repr_is_short(kind, clocks, tmp_path):
    queue, name, path = kind(), kind.__name__, tmp_path / "jobs"
    assert repr(queue) == f"<{name}: 0 jobs>"
    queue.put("later", delay=90)
    assert repr(queue) == f"<{name}: 1 job, next 'later' in 90 s>"
    queue.put("x" * 10**6)
    queue.shutdown()
    assert repr(queue) == f"<{name}: 2 jobs, next '{'x' * 12}...{'x' * 13}' is due, shut down>"
    with kind.open(path) as durable:
        assert repr(durable) == f"<{name} at {str(path)!r}: 0 jobs>"
    assert repr(durable) == f"<{name} at {str(path)!r}: closed>"
    with kind.open(bytes(path)) as durable:
        assert repr(durable) == f"<{name} at {bytes(path)!r}: 0 jobs>"


def test_a_subclass_that_knows_nothing_of_payloads_loads():
    class Timers(DelayQueue[int]):
        def __init__(self, *, members=int):
            super().__init__(members=members)
            self.path = "its own"

    (timers := Timers()).put(7)
    loaded = Timers.deserialize(timers.serialize())
    assert (type(loaded), loaded.path, due(loaded)) == (Timers, "its own", [7])


def test_a_subclass_keeps_its_own_members_and_payloads():
    class Mail(DelayQueue):
        members = property(lambda self: list(self.payloads))

        def __init__(self, **options):
            self.payloads = {"job": "text"}
            super().__init__(**options)

    (mail := Mail()).put("job")
    loaded = Mail.deserialize(mail.serialize())
    assert (loaded.members, loaded.payloads, due(loaded)) == (["job"], {"job": "text"}, ["job"])


@pytest.mark.parametrize("read", ["load", "open"])
def test_a_subclass_may_put_and_start_a_worker_as_it_is_read(read, tmp_path):
    class Scheduler(DelayQueue):
        def __init__(self, **options):
            super().__init__(**options)
            self.put("tick", nx=True)
            self.worker = in_thread(lambda: [self.get(), self.get()])

    (saved := DelayQueue()).put("saved", at=1)
    saved.save(tmp_path / "jobs")
    with getattr(Scheduler, read)(tmp_path / "jobs") as scheduler:
        assert scheduler.worker.result(WAIT_SECONDS) == ["saved", "tick"]


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.copy, copy.deepcopy])
def test_a_queue_is_not_pickled_or_copied(queue, duplicate):
    with pytest.raises(TypeError, match=r"serialize\(\).*RedisDelayQueue"):
        duplicate(queue)


@pytest.mark.parametrize("timeout", [-1, math.nan, timedelta(seconds=-1)])
def test_a_bad_timeout_takes_no_job(queue, timeout):
    queue.put("job")
    with pytest.raises(ValueError, match="timeout"):
        get(queue, timeout)
    assert len(queue) == 1


def test_a_snapshot_keeps_kind_times_and_order_across_a_reboot(kind, clocks, tmp_path):
    queue = kind(members=int)
    for job, when in [
        (3, {"delay": 5}),
        (1, {"delay": 5}),
        (2, {"at": NOON + 1}),
        (9, {"delay": 50}),
    ]:
        queue.put(job, **when)
    queue.save(tmp_path / "jobs")
    snapshot = queue.serialize()
    assert len(queue) == 4
    assert ZSet.deserialize(snapshot) == {2: NOON + 1, 3: NOON + 5, 1: NOON + 5, 9: NOON + 50}

    clocks.started += 49
    for loaded in kind.load(tmp_path / "jobs"), kind.deserialize(snapshot):
        loaded.put(4)
        assert (type(loaded), due(loaded), 9 in loaded) == (kind, [2, 3, 1, 4], True)


@pytest.mark.parametrize(
    "other",
    [
        ZSet({"job": 1}),
        ZSet({"job": 1}, ties="arrival", descending=True),
        ZSet({"job": 1}, ties="arrival", scores=int),
        ZSet({"job": math.inf}, ties="arrival"),
    ],
)
def test_a_snapshot_of_something_else_raises(kind, other):
    with pytest.raises(ValueError, match="not a delay queue"):
        kind.deserialize(other.serialize())


@pytest.mark.parametrize(
    "options", [{"scores": (float, float)}, {"ttl": 9}, {"max_size": 9}], ids=str
)
def test_a_snapshot_with_more_than_jobs_and_times_is_refused(options):
    with pytest.raises(ValueError, match="not a delay queue's snapshot"):
        DelayQueue.deserialize(ZSet(ties="arrival", **options).serialize())


def test_a_snapshot_from_release_1_0_loads_and_opens(kind, tmp_path):
    saved = bytes.fromhex(
        "895a5345540d0a1a0100000000000001800000004000000003000000000000000300000000000000"
        "77000000000000008a9c50b11365d2bc000000000000f83f00000000000000000162000000000000"
        "f83f010000000000000001610000000065cded41020000000000000002c3a94d2c2d1fd242714d"
    )
    (tmp_path / "jobs").write_bytes(saved)
    with kind.open(tmp_path / "jobs") as opened:
        for queue in opened, kind.deserialize(saved):
            assert queue.items() == [("b", 1.5), ("a", 1.5), ("é", 4e9)]
            assert queue.serialize() == saved


@pytest.mark.parametrize("size", [1, 300])
def test_a_plain_queues_snapshot_is_in_format_1(queue, size):
    for number in range(size):
        queue.put(str(number), at=-number)
    plain = ZSet(((str(number), -number) for number in range(size)), ties="arrival")
    assert queue.serialize() == plain.serialize()


def test_four_threads_that_put_and_save_leave_every_job_in_the_file(kind, tmp_path):
    def work(job):
        queue.put(job)
        queue.save(tmp_path / "jobs")

    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            queue = kind()
            list(pool.map(work, "abcd"))
            assert len(kind.load(tmp_path / "jobs")) == 4
