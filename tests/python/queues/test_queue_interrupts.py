"""Interrupts at every bytecode, real signals, failed allocations and forks."""

import asyncio
import gc
import itertools
import os
import random
import signal
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import zset.queue
from queue_helpers import HOUR, NOON, done, due, in_child, in_thread, signals
from redis_server import WAIT_SECONDS
from zset.queue import AsyncDelayQueue, DelayQueue, ShutDown, _waiting

PACKAGE = str(Path(zset.queue.__file__).parent)
SIGNALS = int(os.environ.get("ZSET_SIGNALS", "4000"))


class Interrupt(BaseException):
    """As KeyboardInterrupt, which would stop pytest if one got out."""


@pytest.fixture(autouse=True)
def no_timer_hides_a_lost_wake_up(monkeypatch):
    monkeypatch.setattr(_waiting, "MAX_SLEEP", HOUR)


def interrupt():
    raise Interrupt


@contextmanager
def at_bytecode(number, action):
    """Calls `action` before that bytecode of the package. The list says whether it got that far."""
    numbers, reached = itertools.count(), []

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        if frame.f_back.f_code is asyncio.Handle._run.__code__:
            return None  # an event loop drops any callback that is interrupted, even sleep's
        frame.f_trace, frame.f_trace_opcodes = trace, True
        if event == "opcode" and next(numbers) == number:
            reached.append(True)
            action()
        return trace

    earlier = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # 3.12 traces none unless a frame has asked by now
    sys.settrace(trace)
    try:
        yield reached
    finally:
        sys.settrace(earlier)


def each_bytecode(trial):
    """Runs trial(0), trial(1)... until one returns that its call had fewer bytecodes."""
    assert next(number for number in itertools.count() if not trial(number)) > 10


def test_an_interrupted_put_leaves_the_job_at_one_time_and_wakes_a_waiter(kind):
    def trial(number):
        queue = kind(payloads=str)
        queue.put("job", payload="old", delay=HOUR)
        waiter = in_thread(queue.get)
        time.sleep(0.002)
        with at_bytecode(number, interrupt) as reached, suppress(Interrupt):
            queue.put("job", payload="new", at=1)
        if (queue.due_at("job") or 1) > 1:
            queue.put("job", payload="new")
        assert waiter.result(WAIT_SECONDS) == ("job", "new")
        return reached

    each_bytecode(trial)


def test_an_interrupted_reserve_loses_no_job_and_holds_up_no_thread():
    def trial(number):
        queue = DelayQueue()
        queue.put("job", delay=0.001)
        with at_bytecode(number, interrupt) as reached, suppress(Interrupt):
            queue.reserve(lease=0.001)
        assert in_thread(queue.get).result(WAIT_SECONDS) == "job"
        queue.put("next", delay=0.001)
        assert queue.get(timeout=WAIT_SECONDS) == "next"
        return reached

    each_bytecode(trial)


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_an_interrupted_task_holds_up_no_other(finish):
    async def interrupted(queue):
        with suppress(Interrupt, TimeoutError):
            await queue.reserve(timeout=0.001)

    async def trial(number):
        queue = AsyncDelayQueue()
        with at_bytecode(number, interrupt) as reached:
            await interrupted(queue)
        queue.put("job", delay=0.001)
        assert await asyncio.wait_for(queue.get(), WAIT_SECONDS) == "job"
        return reached

    each_bytecode(lambda number: finish(trial(number)))
    gc.collect()  # so that no later test gets those warnings


@pytest.mark.parametrize("handler", ["put", "shutdown"])
def test_a_handler_may_run_at_any_point_of_a_get(handler):
    def trial(number):
        queue, results = DelayQueue(), []
        action = queue.shutdown if handler == "shutdown" else lambda: queue.put("stop")
        queue.put("timer", delay=0.002)
        with at_bytecode(number, action) as reached, suppress(ShutDown):
            results.append(queue.get())
        left = [job for job, _ in queue.items()]
        expected = ["stop", "timer"] if reached and handler == "put" else ["timer"]
        assert sorted(results + left) == expected
        return reached

    each_bytecode(trial)


def test_a_signal_handler_puts_and_shuts_down_while_its_thread_waits(kind):
    queue, numbers, got = kind(members=int), itertools.count(), []

    def handler():
        if (number := next(numbers)) < 500:
            queue.put(number)
        elif len(got) == 500:
            queue.shutdown()

    async def consume():
        while True:
            job = queue.get(timeout=WAIT_SECONDS)
            got.append(await job if kind is AsyncDelayQueue else job)

    with signals(handler, 0.0002), pytest.raises(ShutDown):
        asyncio.run(consume())
    assert sorted(got) == list(range(500))


def test_a_signal_handler_may_itself_wait():
    queue, got = DelayQueue(), []

    def handler():
        signal.setitimer(signal.ITIMER_REAL, 0)
        queue.put("inner", delay=0.01)
        got.append(queue.get(timeout=WAIT_SECONDS))
        queue.put("outer")

    with signals(handler, 0.05):
        got.append(queue.get(timeout=WAIT_SECONDS))
    assert got == ["inner", "outer"]


@pytest.mark.parametrize("is_durable", [False, True])
def test_thousands_of_signals_in_every_call_lose_no_job(is_durable, tmp_path):
    path, rng = tmp_path / "jobs", random.Random(1)
    queue = (
        DelayQueue.open(path, sync=False, payloads=str) if is_durable else DelayQueue(payloads=str)
    )
    jobs = {f"job {number}": f"payload {number}" for number in range(20)}
    for job, payload in jobs.items():
        queue.put(job, payload=payload)

    def finish_a_new_job(deliver):
        queue.put("extra", at=0)
        deliver()

    calls = [
        lambda: queue.put(rng.choice(list(jobs)), delay=rng.random() / 1e4),
        lambda: queue.put(rng.choice(list(jobs)), nx=True),
        lambda: queue.reserve(lease=2e-3),
        lambda: queue.reserve(lease=1e-4).retry(1e-4),
        lambda: queue.reserve(lease=1e-4).extend(2e-4),
        lambda: finish_a_new_job(queue.get),
        lambda: finish_a_new_job(lambda: queue.reserve(lease=0).ack()),
        lambda: finish_a_new_job(lambda: queue.cancel("extra")),
        lambda: (queue.peek(), queue.items(), queue.due_at("job 1"), queue.serialize()),
    ]
    gc.collect()  # or an interrupt could come in a finalizer of an earlier test's garbage
    armed, interrupts = [], 0
    with signals(lambda: armed and armed.pop()(), 0.0001):
        while interrupts < SIGNALS:
            try:
                armed.append(interrupt)
                rng.choice(calls)()
                armed.clear()
            except Interrupt:
                interrupts += 1
    queue.cancel("extra")
    if is_durable:
        queue.close()
        queue = DelayQueue.load(path)
    assert dict(queue.get(timeout=WAIT_SECONDS) for _ in jobs) == jobs


@pytest.mark.parametrize("call", ["put", "get", "reserve"])
def test_each_allocation_fails_in_turn(call, clocks):
    hooks = pytest.importorskip("_testcapi", reason="this Python has no allocation hooks")
    job, failures = "a job " * 9, 0
    for allocation in range(30):
        queue = DelayQueue(payloads=str)
        queue.put(job, payload="old payload")
        arguments = ((job,), {"payload": "nëw" * 9, "at": NOON + 1}) if call == "put" else ((), {})
        method = getattr(queue, call)
        hooks.set_nomemory(allocation, allocation + 1)
        try:
            method(*arguments[0], **arguments[1])
            continue
        except MemoryError:
            failures += 1
        finally:
            hooks.remove_mem_hooks()
        clocks.elapsed += 30
        assert due(queue) == [(job, "old payload")]
    assert failures > 0


def test_a_child_gets_its_jobs_though_threads_were_waiting_at_the_fork(kind):
    def work():
        queue.put("first", delay=0.01)
        first = done(queue.get())
        second = in_thread(queue.get)
        queue.put("second", delay=0.01)
        return (first, second.result()) == ("first", "second")

    queue = kind()
    waiters = [in_thread(queue.get) for _ in range(2)]
    time.sleep(0.05)
    assert in_child(work)
    queue.put("a")
    queue.put("b")
    assert {waiter.result(WAIT_SECONDS) for waiter in waiters} == {"a", "b"}


def test_a_child_cannot_write_to_a_durable_queue_that_threads_are_syncing(tmp_path):
    def work():
        with pytest.raises(BlockingIOError, match=r"zset\.redis"):
            queue.put("child")
        is_read = "job" in queue
        queue.close()
        return is_read

    def churn():
        with suppress(ShutDown):
            while True:
                queue.reserve().retry()

    with DelayQueue.open(tmp_path / "jobs") as queue:
        queue.put("job")
        thread = in_thread(churn)
        assert all(in_child(work) for _ in range(5))
        queue.shutdown()
        thread.result(WAIT_SECONDS)
    assert [job for job, _ in DelayQueue.load(tmp_path / "jobs").items()] == ["job"]


def test_a_child_reads_a_durable_queue_though_the_clock_was_set(kind, clocks, tmp_path):
    def work():
        clocks.started += HOUR
        queue.save(tmp_path / "backup")
        jobs = [("job", NOON + 10)]  # as in the file, which a child cannot change
        assert queue.items() == kind.deserialize(queue.serialize()).items() == jobs
        assert queue.peek() == ("job", queue.due_at("job")) == jobs[0]
        return "1 job" in repr(queue) and kind.load(tmp_path / "backup").items() == jobs

    with kind.open(tmp_path / "jobs") as queue:
        queue.put("job", delay=10)
        assert in_child(work)


@pytest.mark.parametrize("call", ["get", "reserve"])
def test_a_child_does_not_wait_on_a_durable_queue(kind, call, tmp_path):
    def work():
        with pytest.raises(BlockingIOError, match=r"zset\.redis"):
            done(getattr(queue, call)())
        return True

    with kind.open(tmp_path / "jobs") as queue:
        assert in_child(work)
