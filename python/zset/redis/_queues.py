"""Delay queues in Redis, for workers in many processes."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Any, Generic, overload

import redis.asyncio

from ..queue._arguments import Seconds
from ..queue._leases import AsyncLease, Lease
from ..queue._types import DefaultsPayload, Job, Payload, Text
from ._queue_calls import QueueCalls
from ._queue_waiting import NotDue, TaskWaiting, ThreadWaiting
from ._transport import AsyncTransport, BlockingTransport, finish


def _describe(queue: object, calls: QueueCalls[Any, Any]) -> str:
    state = ": shut down" if calls._local.is_shut_down else ""
    return f"<{type(queue).__name__} at {calls._transport.key!r}{state}>"


class RedisDelayQueue(DefaultsPayload, Generic[Job, Payload]):
    """A DelayQueue that lives at `key`, on the server's clock. Each call is atomic.

    RedisDelayQueue(client, key, *, members=str, payloads=None) takes a redis-py client. A write is
    never repeated: after a connection error it has happened whole or not at all.
    """

    members: type[Job]
    payloads: type[Payload] | None

    def __init__(
        self,
        client: redis.Redis | redis.RedisCluster,
        key: str | bytes,
        *,
        members: type[Job] = str,  # type: ignore[assignment]
        payloads: type[Payload] | None = None,
    ) -> None:
        transport = BlockingTransport(client, key)
        self._calls: QueueCalls[Job, Payload] = QueueCalls(
            transport, ThreadWaiting, members, payloads
        )
        self.members, self.payloads = self._calls.members, self._calls.payloads

    def put(
        self,
        job: Job,
        *,
        payload: Payload | None = None,
        delay: Seconds | None = None,
        at: float | datetime | None = None,
        nx: bool = False,
    ) -> bool:
        """Schedules or reschedules a job, as DelayQueue.put does. O(log n)."""
        return finish(self._calls.put(job, payload=payload, delay=delay, at=at, nx=nx))

    def reserve(
        self, *, lease: Seconds = 30, timeout: Seconds | None = None
    ) -> Lease[Job, Payload]:
        """Waits until a job is due and leases it, or raises TimeoutError. At least once."""
        return Lease(self, finish(self._calls._reserve(lease, timeout)))

    @overload
    def get(self: RedisDelayQueue[Job, None], *, timeout: Seconds | None = None) -> Job: ...
    @overload
    def get(
        self: RedisDelayQueue[Job, Text], *, timeout: Seconds | None = None
    ) -> tuple[Job, Text | None]: ...
    def get(self, *, timeout: Seconds | None = None) -> Any:
        """Waits until a job is due and removes it, or raises TimeoutError. At most once."""
        return finish(self._calls._get(timeout))

    def cancel(self, job: Job) -> bool:
        """Removes a job, leased or not, and returns whether it was there. O(log n)."""
        return finish(self._calls.cancel(job))

    def peek(self) -> tuple[Job, float] | None:
        """The next job and the Unix time when it is due, or None. O(log n)."""
        return finish(self._calls.peek())

    def due_at(self, job: Job) -> float | None:
        """The Unix time when a job is due, or None if it is absent. O(1)."""
        return finish(self._calls.due_at(job))

    def items(self) -> list[tuple[Job, float]]:
        """Every job and the Unix time when it is due, in order. O(n)."""
        return finish(self._calls.items())

    def shutdown(self) -> None:
        """Makes this object's `get` and `reserve`, waiting or later, raise ShutDown."""
        self._calls.shutdown()

    def __len__(self) -> int:
        return finish(self._calls.size())

    def __contains__(self, job: object) -> bool:
        return finish(self._calls.contains(job))

    def __repr__(self) -> str:
        return _describe(self, self._calls)

    def _ack(self, job: Job, token: str) -> bool:
        return finish(self._calls._ack(job, token))

    def _retry(self, job: Job, token: str, delay: float) -> bool:
        return finish(self._calls._retry(job, token, delay))

    def _extend(self, job: Job, token: str, lease: float) -> bool:
        return finish(self._calls._extend(job, token, lease))


class AsyncRedisDelayQueue(QueueCalls[Job, Payload]):
    """A RedisDelayQueue on a redis.asyncio client. Every call but `shutdown` is awaited."""

    def __init__(
        self,
        client: redis.asyncio.Redis | redis.asyncio.RedisCluster,
        key: str | bytes,
        *,
        members: type[Job] = str,  # type: ignore[assignment]
        payloads: type[Payload] | None = None,
    ) -> None:
        super().__init__(AsyncTransport(client, key), TaskWaiting, members, payloads)

    async def reserve(
        self, *, lease: Seconds = 30, timeout: Seconds | None = None
    ) -> AsyncLease[Job, Payload]:
        """Waits until a job is due and leases it, or raises TimeoutError. At least once."""
        return AsyncLease(self, await self._reserve(lease, timeout))

    @overload
    async def get(
        self: AsyncRedisDelayQueue[Job, None], *, timeout: Seconds | None = None
    ) -> Job: ...
    @overload
    async def get(
        self: AsyncRedisDelayQueue[Job, Text], *, timeout: Seconds | None = None
    ) -> tuple[Job, Text | None]: ...
    async def get(self, *, timeout: Seconds | None = None) -> Any:
        """Waits until a job is due and removes it, or raises TimeoutError. At most once."""
        return await self._get(timeout)

    def __repr__(self) -> str:
        return _describe(self, self)

    async def _take(self) -> Any:
        """If it is cancelled, it waits for the server's answer, and puts any job back."""
        taking = asyncio.create_task(self._deliver())
        try:
            return await asyncio.shield(taking)
        except asyncio.CancelledError:
            # In a task of its own, since redis-py's timeouts can misfire in one that was cancelled.
            await asyncio.shield(self._undo(taking))
            raise

    async def _undo(self, taking: asyncio.Task[Any]) -> None:
        with suppress(Exception):  # the caller must see that it was cancelled
            if type(found := await taking) is not NotDue:
                job, payload, _, due = found
                await self._put_back(job, payload, due)
