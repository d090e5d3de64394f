"""Consumers that wait, in threads and in tasks, on the real clocks."""

import asyncio
import gc
import math
import random
import threading
import time
import weakref
from concurrent.futures import Future
from datetime import timedelta
from unittest import mock

import pytest
from redis_server import WAIT_SECONDS, wait_until
from zset.queue import AsyncDelayQueue, DelayQueue

HOUR = 3600


@pytest.fixture(params=[DelayQueue, AsyncDelayQueue])
def queue(request):
    return request.param()


def in_thread(work):
    """A future of `work()`. The thread is a daemon, so that a lost wake-up cannot hang."""
    future = Future()

    def run():
        try:
            result = work()
            future.set_result(asyncio.run(result) if asyncio.iscoroutine(result) else result)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def waiting(queue):
    return sum(map(len, queue._waiters.copy().values()))


def waiter(queue, timeout=None):
    """Returns a future of a job once its consumer is waiting."""
    ahead = waiting(queue)
    future = in_thread(lambda: queue.get(timeout=timeout))
    wait_until(lambda: waiting(queue) > ahead or future.done(), "a consumer to wait")
    return future


@pytest.mark.parametrize("timeout", [None, math.inf, 1e300, timedelta.max])
@pytest.mark.parametrize("later", [{"delay": HOUR}, {"at": 1e300}])
def test_an_earlier_job_wakes_a_waiter(queue, later, timeout):
    queue.put("later", **later)
    job = waiter(queue, timeout)
    queue.put("sooner", delay=0.01)
    assert job.result(WAIT_SECONDS) == "sooner"


def test_a_timeout_is_waited_out(queue):
    queue.put("later", delay=HOUR)
    start = time.monotonic()
    assert type(waiter(queue, 0.05).exception(WAIT_SECONDS)) is TimeoutError
    assert time.monotonic() - start >= 0.05
    assert "later" in queue


def test_a_waiter_outlasts_a_cancelled_job(queue):
    queue.put("cancelled", delay=HOUR)
    queue.put("kept", delay=2 * HOUR)
    job = waiter(queue)
    assert queue.cancel("cancelled")
    queue.put("kept")
    assert job.result(WAIT_SECONDS) == "kept"


def test_jobs_due_together_wake_a_waiter_each(queue):
    futures, at = [waiter(queue) for _ in range(5)], time.time() + 0.02
    for job in "abcde":
        queue.put(job, at=at)
    assert sorted(future.result(WAIT_SECONDS) for future in futures) == list("abcde")


def test_a_waiter_that_times_out_wakes_the_next(queue):
    waiter(queue, 0.1)
    patient = waiter(queue)
    queue.put("job", delay=0.3)
    assert patient.result(WAIT_SECONDS) == "job"


def test_nothing_polls_and_a_job_wakes_few_threads():
    queue = DelayQueue()
    with mock.patch.object(queue, "_take", wraps=queue._take) as looks:
        futures = [waiter(queue) for _ in range(10)]
        wait_until(
            lambda: looks.call_count == 20, "each to look before and after joining the waiters"
        )
        queue.put("job", delay=0.3)
        assert futures[0].result(WAIT_SECONDS) == "job"
        assert looks.call_count <= 20 + 3  # on the put, on time, and once if a timer is early
    for job in "abcdefghi":
        queue.put(job)
    assert len({future.result(WAIT_SECONDS) for future in futures}) == 10


def test_a_job_wakes_few_tasks():
    async def main():
        queue = AsyncDelayQueue()
        tasks = [asyncio.create_task(queue.get()) for _ in range(10)]
        await asyncio.sleep(0)
        with mock.patch.object(queue, "_take", wraps=queue._take) as looks:
            queue.put("job", delay=0.1)
            return await tasks[0], looks.call_count <= 3

    assert in_thread(main).result(WAIT_SECONDS) == ("job", True)


def abandoned_loop(queue):
    """A loop that has stopped with two tasks waiting."""
    loop = asyncio.new_event_loop()
    tasks = [loop.create_task(queue.get()) for _ in range(2)]
    loop.run_until_complete(asyncio.wait(tasks, timeout=0))
    assert waiting(queue) == 2
    return loop, tasks


def test_a_stopped_loop_holds_up_no_other_and_may_resume():
    queue = AsyncDelayQueue()
    loop, tasks = abandoned_loop(queue)
    job = waiter(queue)
    queue.put("job", delay=0.01)
    assert job.result(WAIT_SECONDS) == "job"
    queue.put("a")
    queue.put("b")
    assert loop.run_until_complete(asyncio.wait_for(asyncio.gather(*tasks), WAIT_SECONDS)) == [
        "a",
        "b",
    ]
    loop.close()


def test_a_closed_loop_holds_up_no_other_and_is_forgotten():
    queue = AsyncDelayQueue()
    loop = weakref.ref(abandoned_loop(queue)[0])
    loop().close()
    job = waiter(queue)
    queue.put("job", delay=0.01)
    assert job.result(WAIT_SECONDS) == "job"

    def collect_in_the_middle_of_a_call():
        with queue._lock:
            gc.collect()

    in_thread(collect_in_the_middle_of_a_call).result(WAIT_SECONDS)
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
    assert all(at >= due[job] for job, at in got)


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
    assert queue._waiters == {}
