"""How the workers of a queue in Redis wait.

They wait as those of a local queue do, on local timers, since the server's tick only ten times a
second. Meanwhile a listener, which is a thread or a task, blocks on the queue's stream of wake-ups.
It reads once, from the last ID that a worker saw when it found nothing due. Then it ends and wakes
the workers, and the next one to find nothing due starts another.
"""

from __future__ import annotations

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

import redis.asyncio

from .._zset import _Jobs
from ..queue._waiting import TaskWaiters, ThreadWaiters
from ._transport import AsyncTransport, BlockingTransport, Transport, Wait, finish, is_outage

BLOCK_SECONDS = 10  # so long may a listener outlast its workers
_RECONNECTION_PAUSE = 0.05  # seconds

_Look = Callable[[], Coroutine[Any, Any, Any]]
_Listener = Future[Exception | None] | asyncio.Task[Exception | None]


class NotDue(NamedTuple):
    seconds: float
    last_wakeup: bytes


def _error_of(listener: _Listener) -> Exception | None:
    return listener.result() if listener.done() and not listener.cancelled() else None


class Waiting(ABC):
    def __init__(self, transport: Transport, wakeups: bytes, local: _Jobs) -> None:
        self._transport, self._wakeups, self._local = transport, wakeups, local
        self._latest: tuple[object, _Listener | None] = None, None  # with its `_runner`

    async def wait(self, deliver: _Look, timeout: float) -> Any:
        """What `deliver` returns, once that is not NotDue."""
        if type(found := await deliver()) is not NotDue:
            return found
        listener: _Listener | None = None

        async def look() -> Any:
            nonlocal listener
            if listener and (error := _error_of(listener)):
                raise error
            listener = self._running_listener()
            if type(found := await deliver()) is not NotDue:
                return found
            if not listener:
                # One that started meanwhile may have passed over a wake-up that this look missed.
                if self._running_listener() or self._local.is_shut_down:
                    return 0.0
                listener = self._start(found.last_wakeup)
                listener.add_done_callback(lambda _: self._local.wake())
                self._latest = self._runner(), listener
            return found.seconds

        return await self._wait(look, timeout)

    def _running_listener(self) -> _Listener | None:
        runner, listener = self._latest
        return listener if listener and runner == self._runner() and not listener.done() else None

    async def _listen(self, last_wakeup: bytes) -> Exception | None:
        """Returns an error for the workers to raise. They find out an outage for themselves."""
        command = b"XREAD", b"BLOCK", BLOCK_SECONDS * 1000, b"STREAMS", self._wakeups, last_wakeup
        try:
            # As a write it is not retried, which would reconnect a client that has been closed.
            await self._transport.write(*command, wait=Wait(extra=BLOCK_SECONDS))
        except Exception as error:
            is_lost = isinstance(error, redis.ConnectionError | redis.TimeoutError)
            if not is_lost or not is_outage(error):
                return error
            await self._transport.sleep(_RECONNECTION_PAUSE)
        return None

    @abstractmethod
    def stop(self) -> None:
        """Ends the listener, if that can be done from here."""

    @abstractmethod
    def _runner(self) -> object:
        """This process, or this event loop. A listener of another may never end."""

    @abstractmethod
    def _start(self, last_wakeup: bytes) -> _Listener: ...

    @abstractmethod
    async def _wait(self, look: _Look, timeout: float) -> Any: ...


class ThreadWaiting(Waiting):
    def __init__(self, transport: Transport, wakeups: bytes, local: _Jobs) -> None:
        if not transport.is_cluster and transport.client.connection:  # which must stay free
            pooled = redis.Redis(connection_pool=transport.client.connection_pool)
            transport = BlockingTransport(pooled, transport.key)
        super().__init__(transport, wakeups, local)
        self._waiters = ThreadWaiters()

    def stop(self) -> None:
        """A thread cannot be cancelled. It is a daemon, so it holds up no exit."""

    def _runner(self) -> object:
        return os.getpid()

    def _start(self, last_wakeup: bytes) -> _Listener:
        def listen() -> None:
            listener.set_result(finish(self._listen(last_wakeup)))

        listener: Future[Exception | None] = Future()
        threading.Thread(target=listen, name="zset queue listener", daemon=True).start()
        return listener

    async def _wait(self, look: _Look, timeout: float) -> Any:
        return self._waiters.wait(self._local, lambda: finish(look()), timeout)


class TaskWaiting(Waiting):
    def __init__(self, transport: Transport, wakeups: bytes, local: _Jobs) -> None:
        if not transport.is_cluster and transport.client.single_connection_client:  # likewise
            pooled = redis.asyncio.Redis(connection_pool=transport.client.connection_pool)
            transport = AsyncTransport(pooled, transport.key)
        super().__init__(transport, wakeups, local)
        self._waiters = TaskWaiters()

    def stop(self) -> None:
        if isinstance(task := self._latest[1], asyncio.Task):
            with suppress(RuntimeError):  # the loop is closed
                task.get_loop().call_soon_threadsafe(task.cancel)

    def _runner(self) -> object:
        return asyncio.get_running_loop()

    def _start(self, last_wakeup: bytes) -> _Listener:
        return asyncio.create_task(self._listen(last_wakeup), name="zset queue listener")

    async def _wait(self, look: _Look, timeout: float) -> Any:
        return await self._waiters.wait(self._local, look, timeout)
