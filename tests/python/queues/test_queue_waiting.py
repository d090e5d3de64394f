"""Consumers that wait, in threads and in tasks, on the real clocks."""

import asyncio
import gc
import math
import random
import time
import weakref
from datetime import timedelta
from types import SimpleNamespace
from unittest import mock

import pytest
from queue_helpers import HOUR, done, in_thread
from redis_server import WAIT_SECONDS, wait_until
from zset.queue import AsyncDelayQueue, DelayQueue, ShutDown, _waiting
from zset.queue._waiting import MAX_SLEEP


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Counts the consumers that wait, and their looks. No timer hides a lost wake-up."""
    counts = SimpleNamespace(consumers=0, looks=0)

    def counted(wait):
        def counted_wait(waiters, jobs, look, timeout):
            def counted_look():
                counts.looks += 1
                return look()

            counts.consumers += 1
            return wait(waiters, jobs, counted_look, timeout)

        return counted_wait

    for waiters in _waiting.ThreadWaiters, _waiting.TaskWaiters:
        monkeypatch.setattr(waiters, "wait", counted(waiters.wait))
    monkeypatch.setattr(_waiting, "MAX_SLEEP", HOUR)
    return counts


@pytest.fixture
def queue(kind):
    return kind()


@pytest.fixture
def waiter(waits):
    def start(queue, timeout=None, call="get"):
        """Returns a future of a job once its consumer is waiting."""
        ahead = waits.consumers
        future = in_thread(lambda: getattr(queue, call)(timeout=timeout))
        wait_until(lambda: waits.consumers > ahead or future.done(), "a consumer to wait")
        return future

    return start


@pytest.mark.parametrize("timeout", [None, math.inf, 1e300, timedelta.max])
@pytest.mark.parametrize("later", [{"delay": HOUR}, {"at": 1e300}])
def test_an_earlier_job_wakes_a_waiter(queue, waiter, later, timeout):
    queue.put("later", **later)
    job = waiter(queue, timeout)
    queue.put("sooner", delay=0.01)
    assert job.result(WAIT_SECONDS) == "sooner"


def test_a_timeout_is_waited_out(queue, waiter):
    queue.put("later", delay=HOUR)
    start = time.monotonic()
    assert type(waiter(queue, 0.05).exception(WAIT_SECONDS)) is TimeoutError
    assert time.monotonic() - start >= 0.05
    assert "later" in queue


def test_a_waiter_outlasts_a_cancelled_job(queue, waiter):
    queue.put("cancelled", delay=HOUR)
    queue.put("kept", delay=2 * HOUR)
    job = waiter(queue)
    assert queue.cancel("cancelled")
    queue.put("kept")
    assert job.result(WAIT_SECONDS) == "kept"


def test_jobs_due_together_wake_a_waiter_each(queue, waiter):
    futures, at = [waiter(queue) for _ in range(5)], time.time() + 0.02
    for job in "abcde":
        queue.put(job, at=at)
    assert sorted(future.result(WAIT_SECONDS) for future in futures) == list("abcde")


def test_a_waiter_that_times_out_wakes_the_next(queue, waiter):
    waiter(queue, 0.1)
    patient = waiter(queue)
    queue.put("job", delay=0.3)
    assert patient.result(WAIT_SECONDS) == "job"


@pytest.mark.parametrize("change", ["retry", "extend"])
def test_a_lease_that_is_cut_short_wakes_a_waiter(queue, waiter, change):
    queue.put("job")
    lease = done(queue.reserve(lease=HOUR))
    second = waiter(queue, call="reserve")
    assert done(getattr(lease, change)(0.01))
    assert second.result(WAIT_SECONDS).attempt == 2


def test_a_waiter_gets_a_job_whose_lease_runs_out(queue, waiter):
    queue.put("job")
    start = time.monotonic()
    done(queue.reserve(lease=0.05))
    assert waiter(queue).result(WAIT_SECONDS) == "job"
    assert time.monotonic() - start >= 0.05


@pytest.mark.parametrize("stop", ["shutdown", "close"])
def test_a_shutdown_wakes_every_waiter_and_keeps_the_jobs(queue, waiter, stop):
    queue.put("later", delay=HOUR)
    futures = [waiter(queue, call=call) for call in ["get", "reserve"] * 2]
    getattr(queue, stop)()
    assert {type(future.exception(WAIT_SECONDS)) for future in futures} == {ShutDown}
    assert queue.put("now")
    for call in queue.get, queue.reserve:
        with pytest.raises(ShutDown):
            done(call())
    assert len(queue) == 2


def test_a_waiter_notices_that_the_machine_slept(queue, waiter, monkeypatch):
    assert MAX_SLEEP <= 60
    monkeypatch.setattr(_waiting, "MAX_SLEEP", 0.05)
    queue.put("job", at=time.time() + HOUR)
    job, awake = waiter(queue), time.time
    with mock.patch("time.time", lambda: awake() + 2 * HOUR):
        assert job.result(WAIT_SECONDS) == "job"


def test_nothing_polls_and_a_job_wakes_few_threads(waiter, waits):
    queue = DelayQueue()
    futures = [waiter(queue) for _ in range(10)]
    queue.put("job", delay=0.2)
    for number in range(100):
        queue.put(f"later {number}", delay=HOUR)
    assert futures[0].result(WAIT_SECONDS) == "job"
    assert waits.looks <= 5  # at first, on the put, on time, if a timer is early, and by the next
    for job in "abcdefghi":
        queue.put(job)
    assert len({future.result(WAIT_SECONDS) for future in futures}) == 10


def test_a_job_wakes_few_tasks(waits):
    async def main():
        queue = AsyncDelayQueue()
        tasks = [asyncio.create_task(queue.get()) for _ in range(10)]
        await asyncio.sleep(0)
        queue.put("job", delay=0.1)
        return await tasks[0], waits.looks <= 5

    assert in_thread(main).result(WAIT_SECONDS) == ("job", True)


def test_cancelling_a_task_does_not_search_among_the_others(monkeypatch):
    async def main():
        queue = AsyncDelayQueue()
        tasks = [asyncio.create_task(queue.get()) for _ in range(300)]
        await asyncio.sleep(0)
        for task in reversed(tasks):
            task.cancel()
        await asyncio.wait(tasks)

    comparisons = []
    monkeypatch.setattr(_waiting._Task, "__eq__", lambda a, b: comparisons.append(1) or a is b)
    asyncio.run(main())
    assert comparisons == []


def abandoned_loop(queue):
    """A loop that has stopped with two tasks waiting."""
    loop = asyncio.new_event_loop()
    tasks = [loop.create_task(queue.get()) for _ in range(2)]
    loop.run_until_complete(asyncio.wait(tasks, timeout=0))
    return loop, tasks


def test_a_stopped_loop_holds_up_no_other_and_may_resume(waiter):
    queue = AsyncDelayQueue()
    loop, tasks = abandoned_loop(queue)
    job = waiter(queue)
    queue.put("job", delay=0.01)
    assert job.result(WAIT_SECONDS) == "job"
    queue.put("a")
    queue.put("b")
    both = asyncio.wait_for(asyncio.gather(*tasks), WAIT_SECONDS)
    assert loop.run_until_complete(both) == ["a", "b"]
    loop.close()


def test_a_closed_loop_holds_up_no_other_and_is_forgotten(waiter):
    queue = AsyncDelayQueue()
    loop = weakref.ref(abandoned_loop(queue)[0])
    loop().close()
    job = waiter(queue)
    queue.put("job", delay=0.01)
    assert job.result(WAIT_SECONDS) == "job"
    gc.collect()
    assert loop() is None


def test_threads_get_each_job_once_and_never_early():
    queue, threads, each = DelayQueue(members=int), 4, 1500

    def produce(first):
        rng, times = random.Random(first), {}
        for job in range(first, first + each):
            delay = rng.random() / 10
            times[job] = time.time() + delay
            queue.put(job, **rng.choice([{"delay": delay}, {"at": times[job]}]))
        return times

    consumers = [
        in_thread(lambda: [(queue.get(), time.time()) for _ in range(each)]) for _ in range(threads)
    ]
    producers = [in_thread(lambda n=n: produce(n * each)) for n in range(threads)]
    due = {job: at for future in producers for job, at in future.result(WAIT_SECONDS).items()}
    got = [delivery for future in consumers for delivery in future.result(WAIT_SECONDS)]
    assert sorted(job for job, _ in got) == list(range(threads * each))
    tick = time.get_clock_info("monotonic").resolution  # 16 ms on Windows before Python 3.13
    assert all(at >= due[job] - 2 * tick for job, at in got)


@pytest.mark.parametrize("turns", range(5))
def test_a_waiter_cancelled_as_a_job_arrives_loses_none(turns):
    async def main():
        queue = AsyncDelayQueue()
        first, second = asyncio.create_task(queue.get()), asyncio.create_task(queue.get())
        await asyncio.sleep(0)
        queue.put("job")
        for _ in range(turns):
            await asyncio.sleep(0)
        taker = second if first.cancel() else first
        return await asyncio.wait_for(taker, WAIT_SECONDS), len(queue)

    assert asyncio.run(main()) == ("job", 0)


def test_tasks_that_are_cancelled_and_time_out_get_each_job_once():
    queue, rng, got = AsyncDelayQueue(members=int), random.Random(2), []

    async def consume():
        while True:
            try:
                got.append(await queue.get(timeout=rng.choice([None, 0.001, 0.005])))
            except TimeoutError:
                continue

    async def main():
        tasks = [asyncio.create_task(consume()) for _ in range(8)]
        for job in range(1000):
            queue.put(job, delay=rng.random() / 100)
            tasks.pop(rng.randrange(8)).cancel()
            tasks.append(asyncio.create_task(consume()))
            await asyncio.sleep(0)
        while queue:
            await asyncio.sleep(0.01)

    in_thread(main).result(WAIT_SECONDS)
    assert sorted(got) == list(range(1000))
