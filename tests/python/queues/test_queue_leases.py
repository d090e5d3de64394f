"""What the model does not cover of leases: blocks, bad arguments, clocks and snapshots."""

import asyncio
import math
from datetime import timedelta

import pytest
from queue_helpers import HOUR, NOON, done, due
from zset.queue import AsyncDelayQueue, DelayQueue


@pytest.fixture
def queue(kind, clocks):
    queue = kind(payloads=str)
    queue.put("job", payload="data")
    return queue


def test_a_block_acks_unless_it_raises(clocks):
    queue = DelayQueue()
    queue.put("job")
    with pytest.raises(ZeroDivisionError), queue.reserve():
        raise ZeroDivisionError
    assert queue.items() == [("job", NOON + 30)]
    clocks.elapsed = 30
    with queue.reserve() as lease:
        lease.retry(timedelta(seconds=1))
    clocks.elapsed = 31
    with queue.reserve() as lease:
        assert repr(lease) == "<Lease of 'job', attempt 3>"
    assert len(queue) == 0


def test_an_async_block_acks_unless_it_raises(clocks):
    async def main():
        queue = AsyncDelayQueue()
        queue.put("job")
        with pytest.raises(ZeroDivisionError):
            async with await queue.reserve(lease=0):
                raise ZeroDivisionError
        async with await queue.reserve(timeout=0) as lease:
            pass
        return lease.attempt, len(queue)

    assert asyncio.run(main()) == (2, 0)


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf, timedelta(seconds=-1)])
def test_a_bad_lease_changes_nothing(queue, seconds):
    with pytest.raises(ValueError, match="lease must be finite and not negative"):
        done(queue.reserve(lease=seconds))
    lease = done(queue.reserve(lease=5))
    with pytest.raises(ValueError, match="lease must be finite and not negative"):
        done(lease.extend(seconds))
    with pytest.raises(ValueError, match="delay must be finite"):
        done(lease.retry(math.nan))
    assert (lease.attempt, queue.peek(), done(lease.ack())) == (1, ("job", NOON + 5), True)


@pytest.mark.parametrize("step", [HOUR, -HOUR])
def test_setting_the_clock_does_not_end_a_lease(queue, clocks, step):
    lease = done(queue.reserve(lease=60))
    clocks.started += step
    assert (due(queue), queue.due_at("job")) == ([], NOON + step + 60)
    assert done(lease.ack())


def test_a_lease_outlasts_a_shutdown(queue):
    lease = done(queue.reserve())
    queue.shutdown()
    assert (done(lease.extend(5)), done(lease.ack()), len(queue)) == (True, True, 0)


def test_a_snapshot_keeps_the_payload_the_attempts_and_the_lease(queue, clocks):
    done(queue.reserve(lease=60))
    loaded = type(queue).deserialize(queue.serialize())
    assert (loaded.payloads, due(loaded)) == (str, [])
    clocks.elapsed = 60
    lease = done(loaded.reserve(timeout=0))
    assert (lease.job, lease.payload, lease.attempt) == ("job", "data", 2)
