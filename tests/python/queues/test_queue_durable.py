"""Queues with a file: opening, closing, being killed, and waiting for the disk."""

import asyncio
import os
import random
import subprocess
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from queue_helpers import HOUR, NOON, done, due, in_thread
from redis_server import WAIT_SECONDS
from zset import ZSet
from zset.queue import AsyncDelayQueue, DelayQueue, ShutDown

KILLS = int(os.environ.get("ZSET_KILLS", "12"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.zset"


def test_options_come_from_the_file_and_must_agree_with_it(kind, path):
    with kind.open(path, members=int, payloads=bytes) as queue:
        queue.put(7, payload=b"data")
    for name, other in ("members", str), ("payloads", str), ("payloads", None):
        with pytest.raises(ValueError, match=f"the {name} option differs"):
            kind.open(path, **{name: other})
    with pytest.raises(TypeError, match="ttl"):
        kind.open(path, ttl=5)
    with pytest.raises(TypeError, match="sync must be True or False"):
        kind.open(path, sync="no")
    with kind.open(path) as queue:
        assert (queue.members, queue.payloads, queue.path) == (int, bytes, path)
        assert due(queue) == [(7, b"data")]
    assert os.listdir(path.parent) == [path.name]


def test_it_opens_a_plain_snapshot_and_refuses_another_set(kind, path):
    ZSet({"b": 1, "a": 1}, ties="arrival").save(path)
    with kind.open(path) as queue:
        assert done(queue.get()) == "b"
    assert kind.load(path).items() == [("a", 1)]
    ZSet({"a": 1}).save(path)
    with pytest.raises(ValueError, match=r"not a delay queue's.*jobs\.zset"):
        kind.open(path)
    assert ZSet.load(path) == {"a": 1}


def test_a_file_has_one_writer(kind, path):
    with kind.open(path) as queue:
        queue.put("job", at=1)
        for call in kind.open, kind().save:
            with pytest.raises(BlockingIOError, match="one writer"):
                call(path)
        queue.save(path)
        queue.put("next", at=2)
        assert due(kind.load(path)) == ["job", "next"]


def test_a_closed_queue_raises(kind, path):
    queue = kind.open(path)
    queue.put("job")
    lease, waiter = done(queue.reserve()), in_thread(queue.get)
    queue.close()
    queue.close()
    assert type(waiter.exception(WAIT_SECONDS)) is ShutDown
    calls = [queue.peek, queue.items, queue.sync, queue.serialize, queue.__len__, lease.ack]
    calls += [lease.retry, lambda: lease.extend(1), lambda: queue.save(path)]
    with_job = queue.put, queue.cancel, queue.due_at, queue.__contains__
    for call in calls + [lambda call=call: call("job") for call in with_job]:
        with pytest.raises(ValueError, match="the queue is closed"):
            done(call())


def test_a_lease_survives_and_its_late_ack_removes_nothing(kind, path, clocks):
    with kind.open(path) as queue:
        queue.put("job")
        old = done(queue.reserve(lease=60))
    with kind.open(path) as queue:
        assert (due(queue), queue.due_at("job")) == ([], NOON + 60)
        clocks.elapsed = 60
        assert done(queue.reserve()).attempt == 2
        with pytest.raises(ValueError, match="closed"):
            done(old.ack())
        assert (done(queue._ack(old.job, old._token)), len(queue)) == (False, 1)


def test_closing_beside_writers_keeps_each_put_that_returned(path):
    def produce(first):
        with suppress(ValueError):
            for job in range(first, 10**9, 4):
                queue.put(job, delay=HOUR)
                returned.add(job)
                started.set()

    for _ in range(5):
        path.unlink(missing_ok=True)
        queue, returned, started = DelayQueue.open(path, members=int), set(), threading.Event()
        threads = [in_thread(lambda first=first: produce(first)) for first in range(4)]
        assert started.wait(WAIT_SECONDS)
        queue.close()
        with DelayQueue.open(path) as reopened:
            for thread in threads:
                thread.result(WAIT_SECONDS)
            assert {job for job, _ in reopened.items()} == returned


def test_a_process_that_is_killed_again_and_again_loses_no_job(path):
    rng, events = random.Random(1), defaultdict(set)
    for kill in range(KILLS):
        sync = kill % 4 == 3
        command = [sys.executable, Path(__file__).with_name("durable_worker.py")]
        command += [path, str(kill * 10**6), str(sync)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
            lines = [
                worker.stdout.readline() for _ in range(rng.randrange(1, 40 if sync else 9000))
            ]
            worker.kill()
            lines += worker.stdout
        new = defaultdict(set)
        for event, job in map(str.split, lines):
            new[event].add(int(job))
        assert not new["done"] & events["acked"]
        for event, jobs in new.items():
            events[event] |= jobs
        pending = {job for job, _ in DelayQueue.load(path).items()}
        assert not pending & events["acked"]
        assert events["put"] <= pending | events["done"]
    assert events["acked"]
    assert not events["garbled"]
    with DelayQueue.open(path, sync=False) as queue:
        assert {queue.get(timeout=WAIT_SECONDS)[0] for _ in pending} == pending


class SlowDisk(ThreadPoolExecutor):
    """A loop's executor, whose work waits until `ready` is set."""

    def __init__(self):
        super().__init__(1)
        self.ready = threading.Event()
        self.submit(self.ready.wait, WAIT_SECONDS)
        asyncio.get_running_loop().set_default_executor(self)


async def waiting_for_the_disk(call):
    disk, task = SlowDisk(), asyncio.ensure_future(call)
    for _ in range(5):
        await asyncio.sleep(0)
    assert not task.done()
    return disk, task


def test_each_awaited_call_waits_for_the_disk_off_the_loop(path):
    async def slowly(call):
        disk, task = await waiting_for_the_disk(call)
        disk.ready.set()
        return await task

    async def main():
        async with AsyncDelayQueue.open(path) as queue:
            for job in "abc":
                queue.put(job)
            assert await slowly(queue.get()) == "a"
            lease = await slowly(queue.reserve())
            assert await slowly(lease.extend(5))
            assert await slowly(lease.ack())
            assert await slowly((await queue.reserve()).retry(HOUR))

    asyncio.run(main())
    assert [job for job, _ in DelayQueue.load(path).items()] == ["c"]


@pytest.mark.parametrize("ending", ["cancel", "close", "close and cancel"])
@pytest.mark.parametrize("call", ["get", "reserve"])
def test_a_delivery_that_ends_while_it_waits_for_the_disk_gives_its_job_back(path, call, ending):
    async def main():
        with AsyncDelayQueue.open(path, payloads=str) as queue:
            queue.put("job", payload="data")
            disk, task = await waiting_for_the_disk(getattr(queue, call)())
            if "close" in ending:
                queue.close()
            if "cancel" in ending:
                task.cancel()
            disk.ready.set()
            with pytest.raises(ShutDown if ending == "close" else asyncio.CancelledError):
                await task

    asyncio.run(main())
    assert due(DelayQueue.load(path)) == [("job", "data")]
