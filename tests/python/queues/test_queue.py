"""What both delay queues promise of times, order and snapshots, on clocks that the tests set."""

import asyncio
import math
import random
import time
from datetime import datetime, timedelta, timezone
from fractions import Fraction

import numpy
import pytest
import zset.queue
from zset import ZSet
from zset.queue import AsyncDelayQueue, DelayQueue

NOON = 1_800_000_000


class Clocks:
    """Stands in for the time module."""

    def __init__(self):
        self.elapsed, self.started = 0, NOON

    def monotonic(self):
        return 500.0 + self.elapsed

    def time(self):
        return float(self.started + self.elapsed)


@pytest.fixture
def clocks(monkeypatch):
    monkeypatch.setattr(zset.queue, "time", clocks := Clocks())
    return clocks


@pytest.fixture(params=[DelayQueue, AsyncDelayQueue])
def kind(request):
    return request.param


@pytest.fixture
def queue(kind, clocks):
    return kind()


def get(queue, timeout=0):
    job = queue.get(timeout=timeout)
    return asyncio.run(job) if isinstance(queue, AsyncDelayQueue) else job


def due(queue):
    jobs = []
    try:
        while True:
            jobs.append(get(queue))
    except TimeoutError:
        return jobs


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


def test_random_calls_agree_with_a_dict(queue, clocks):
    rng, pending = random.Random(1), {}
    for step in range(2000):
        job, wait = f"job{rng.randrange(40)}", rng.randrange(-5, 60) + step / 4096
        match rng.randrange(8):
            case 0:
                assert queue.cancel(job) == (pending.pop(job, None) is not None)
            case 1:
                clocks.elapsed += rng.randrange(6)
                ready = sorted((j for j in pending if pending[j] <= clocks.time()), key=pending.get)
                assert due(queue) == ready
                pending = {j: at for j, at in pending.items() if j not in ready}
            case _:
                pending[job] = clocks.time() + wait
                queue.put(job, **rng.choice([{"delay": wait}, {"at": pending[job]}]))
        assert (len(queue), job in queue) == (len(pending), job in pending)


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
    ],
)
def test_a_failed_put_leaves_the_job_as_it_was(queue, when, error, words):
    queue.put("job")
    with pytest.raises(error, match=words):
        queue.put("job", **when)
    assert due(queue) == ["job"]


def test_a_job_of_the_wrong_kind_raises(queue):
    with pytest.raises(TypeError, match="members"):
        queue.put(7)
    assert (7 in queue, len(queue)) == (False, 0)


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
    "options", [{"scores": (float, float)}, {"payloads": str}, {"ttl": 9}, {"max_size": 9}], ids=str
)
def test_a_snapshot_with_more_than_jobs_and_times_is_refused(options):
    with pytest.raises(ValueError, match="not a delay queue's snapshot"):
        DelayQueue.deserialize(ZSet(ties="arrival", **options).serialize())
