import asyncio
import inspect

import pytest
import zset.queue
from queue_helpers import Clocks
from zset.queue import AsyncDelayQueue, DelayQueue


@pytest.fixture
def clocks(monkeypatch):
    monkeypatch.setattr(zset.queue, "time", clocks := Clocks())
    return clocks


@pytest.fixture(params=[DelayQueue, AsyncDelayQueue])
def kind(request):
    return request.param


@pytest.fixture
def finish():
    """Returns the result of a call, running it on one loop for the whole test if it is awaited."""
    loop = asyncio.new_event_loop()
    yield lambda result: loop.run_until_complete(result) if inspect.iscoroutine(result) else result
    for task in asyncio.all_tasks(loop):
        task.cancel()
        loop.run_until_complete(asyncio.wait([task]))
    loop.run_until_complete(loop.shutdown_default_executor())
    loop.close()
