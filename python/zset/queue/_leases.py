"""A delivery of a job, which its worker acknowledges. Local and Redis queues share these."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any, Generic

from ._arguments import Seconds, delay_seconds, lease_seconds
from ._types import DefaultsPayload, Job, Payload

if TYPE_CHECKING:
    from typing_extensions import Self


class _Delivery(DefaultsPayload, Generic[Job, Payload]):
    __slots__ = ("_queue", "_token", "attempt", "job", "payload")

    job: Job
    payload: Payload | None
    attempt: int
    _token: Any  # names this delivery to the queue

    def __init__(self, queue: Any, fields: tuple[Job, Payload | None, int, Any]) -> None:
        self._queue = queue
        self.job, self.payload, self.attempt, self._token = fields

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {reprlib.repr(self.job)}, attempt {self.attempt}>"


class Lease(_Delivery[Job, Payload]):
    """What `reserve` returns: a `job`, its `payload`, and which `attempt` this is, from 1.

    Each call returns True, or does nothing and returns False once the lease is spent: by `ack` or
    `retry`, or because the job was put, cancelled or delivered again. Running out does not spend
    it. As a context manager it acks if the block succeeds, and is otherwise left to run out.
    """

    __slots__ = ()

    def ack(self) -> bool:
        """Removes the job, which is done. O(log n)."""
        done: bool = self._queue._ack(self.job, self._token)
        return done

    def retry(self, delay: Seconds = 0) -> bool:
        """Gives the job back, to be due after `delay`. O(log n)."""
        done: bool = self._queue._retry(self.job, self._token, delay_seconds(delay))
        return done

    def extend(self, lease: Seconds) -> bool:
        """Restarts the lease, to run out that long from now. O(log n)."""
        done: bool = self._queue._extend(self.job, self._token, lease_seconds(lease))
        return done

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self.ack()


class AsyncLease(_Delivery[Job, Payload]):
    """A Lease whose calls are awaited, and which suits `async with`."""

    __slots__ = ()

    async def ack(self) -> bool:
        """Removes the job, which is done. O(log n)."""
        done: bool = await self._queue._ack(self.job, self._token)
        return done

    async def retry(self, delay: Seconds = 0) -> bool:
        """Gives the job back, to be due after `delay`. O(log n)."""
        done: bool = await self._queue._retry(self.job, self._token, delay_seconds(delay))
        return done

    async def extend(self, lease: Seconds) -> bool:
        """Restarts the lease, to run out that long from now. O(log n)."""
        done: bool = await self._queue._extend(self.job, self._token, lease_seconds(lease))
        return done

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            await self.ack()
