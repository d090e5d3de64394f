"""Delay queues: a job goes in with the time it is due, and comes out once that time has come.

Each change to a job is one call into C, which is handed this module's `time` to read the clocks
from. So patching time.time and time.monotonic sets a queue's clocks.
"""

from __future__ import annotations

import asyncio
import os
import reprlib
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, overload

from .._zset import ShutDown, _Jobs
from ._arguments import Seconds, due_time, lease_seconds, timeout_seconds
from ._leases import AsyncLease, Lease
from ._types import DefaultsPayload, Job, Payload, Text
from ._waiting import TaskWaiters, ThreadWaiters

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["AsyncDelayQueue", "AsyncLease", "DelayQueue", "Lease", "ShutDown"]

_Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_FROM_FILE: Any = ...


class _Queue(DefaultsPayload, Generic[Job, Payload]):
    """All of a delay queue but its deliveries."""

    path: _Path | None = None
    _jobs: _Jobs
    _syncs = False  # whether each write waits for the disk

    def __init__(
        self,
        *,
        members: type[Job] = str,  # type: ignore[assignment]
        payloads: type[Payload] | None = None,
    ) -> None:
        if "_jobs" not in vars(self):  # or it was loaded or opened
            self._jobs = _Jobs(members, payloads)
        self._prepare_deliveries()

    # Unlike plain properties, these leave a subclass free to use their names.
    @cached_property
    def members(self) -> type[Job]:
        """The type of the jobs."""
        return self._jobs.members

    @cached_property
    def payloads(self) -> type[Payload] | None:
        """The type of the payloads, or None."""
        return self._jobs.payloads

    def _prepare_deliveries(self) -> None:
        raise NotImplementedError

    def put(
        self,
        job: Job,
        *,
        payload: Payload | None = None,
        delay: Seconds | None = None,
        at: float | datetime | None = None,
        nx: bool = False,
    ) -> bool:
        """Schedules a job `delay` seconds from now, `at` a Unix time, or now. O(log n).

        A job that is pending or leased is rescheduled, behind others due at the same time, and
        keeps its payload unless one is given. With `nx` it is left alone, and the result is False.
        """
        is_put = self._jobs.put(time, job, payload, due_time(delay, at), at is not None, nx)
        if self._syncs:
            self._jobs.sync()
        return is_put

    def cancel(self, job: Job) -> bool:
        """Removes a job, leased or not, and returns whether it was there. O(log n)."""
        return self._synced(self._jobs.cancel(job))

    def peek(self) -> tuple[Job, float] | None:
        """The next job and the Unix time when it is due, or None. O(log n)."""
        first = self._jobs.items(time, 1)
        return first[0] if first else None

    def due_at(self, job: Job) -> float | None:
        """The Unix time when a job is due, or None if it is absent. O(1)."""
        return self._jobs.due_at(time, job)

    def items(self) -> list[tuple[Job, float]]:
        """Every job and the Unix time when it is due, in order. O(n)."""
        return self._jobs.items(time, None)

    def __len__(self) -> int:
        return len(self._jobs)

    def __contains__(self, job: object) -> bool:
        return job in self._jobs

    def __repr__(self) -> str:
        try:
            size, first = len(self._jobs), self._jobs.items(time, 1)
        except ValueError:
            facts = ["closed"]
        else:
            facts = [f"{size} job{'' if size == 1 else 's'}"]
            facts += [f"next {reprlib.repr(job)} {_when(due)}" for job, due in first]
            facts += ["shut down"] * self._jobs.is_shut_down
        path = os.fspath(self.path) if isinstance(self.path, os.PathLike) else self.path
        where = "" if path is None else f" at {path!r}"
        return f"<{type(self).__name__}{where}: {', '.join(facts)}>"

    def __getstate__(self) -> object:
        raise TypeError(
            "a queue cannot be pickled or copied, since each copy would deliver every job: use "
            "serialize(), or share a zset.redis.RedisDelayQueue between processes"
        )

    def shutdown(self) -> None:
        """Makes every `get` and `reserve`, waiting or later, raise ShutDown. The jobs stay."""
        self._jobs.shutdown()

    def serialize(self) -> bytes:
        """A snapshot of the jobs, with their times, payloads, attempts and leases. O(n)."""
        return self._jobs.serialize(time)

    def save(self, path: _Path) -> None:
        """Writes that snapshot to a file, which is replaced whole or not at all. O(n).

        Other threads go on using the queue meanwhile.
        """
        self._jobs.save(time, path)

    @classmethod
    def deserialize(cls, data: bytes) -> Self:
        """The queue that `serialize` described. Jobs that fell due since are due at once. O(n)."""
        return cls._around(_Jobs.deserialize(data))

    @classmethod
    def load(cls, path: _Path) -> Self:
        """The queue in a file, which it leaves as it is. O(n)."""
        return cls._around(_Jobs.load(path))

    @classmethod
    def open(
        cls,
        path: _Path,
        *,
        sync: bool = True,
        members: type[Job] = _FROM_FILE,
        payloads: type[Payload] | None = _FROM_FILE,
    ) -> Self:
        """A queue whose every change goes to a file, which is made if there is none. O(n).

        `members` and `payloads`, if left out, come from the file. A change survives a crash of the
        process once its call returns, and with `sync` a power cut too.
        """
        options = {"members": members, "payloads": payloads}
        given = {name: kind for name, kind in options.items() if kind is not _FROM_FILE}
        jobs, syncs = _Jobs.open(path, sync, **given)
        return cls._around(jobs, path=path, _syncs=syncs)

    @classmethod
    def _around(cls, jobs: _Jobs, **attributes: object) -> Self:
        """The jobs are in place before `__init__`, where a subclass may put, or start workers."""
        queue = cls.__new__(cls)
        vars(queue).update(attributes, _jobs=jobs)
        payloads = {"payloads": jobs.payloads} if jobs.payloads else {}  # a subclass may take none
        cls.__init__(queue, members=jobs.members, **payloads)
        return queue

    def sync(self) -> None:
        """Makes all earlier changes survive a power cut. Without a file it does nothing."""
        len(self._jobs)  # raises if it is closed
        self._jobs.sync()

    def close(self) -> None:
        """Shuts the queue down. If it has a file, syncs and releases that."""
        self._jobs.shutdown()
        self._jobs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _synced(self, result: bool) -> bool:
        if self._syncs:
            self._jobs.sync()
        return result


def _when(due: float) -> str:
    wait = due - time.time()
    return f"in {wait:.6g} s" if wait > 0 else "is due"


class DelayQueue(_Queue[Job, Payload]):
    """A delay queue for any number of threads. No job is delivered early.

    DelayQueue(*, members=str, payloads=None): jobs are str, bytes or int, and may each carry a str
    or bytes. DelayQueue.open(path) keeps them in a file.
    """

    def _prepare_deliveries(self) -> None:
        self._waiters = ThreadWaiters()

    def reserve(
        self, *, lease: Seconds = 30, timeout: Seconds | None = None
    ) -> Lease[Job, Payload]:
        """Waits until a job is due and leases it, or raises TimeoutError. O(log n).

        The job stays in the queue, and is due again if the lease runs out before it is
        acknowledged. So each job is done at least once.
        """
        seconds, limit = lease_seconds(lease), timeout_seconds(timeout)
        found = self._jobs.reserve(time, seconds)
        if type(found) is float:
            look = partial(self._jobs.reserve, time, seconds)
            found = self._waiters.wait(self._jobs, look, limit)
        if self._syncs:
            self._jobs.sync()
        return Lease(self, found)

    @overload
    def get(self: DelayQueue[Job, None], *, timeout: Seconds | None = None) -> Job: ...
    @overload
    def get(
        self: DelayQueue[Job, Text], *, timeout: Seconds | None = None
    ) -> tuple[Job, Text | None]: ...
    def get(self, *, timeout: Seconds | None = None) -> Any:
        """Waits until a job is due and removes it, or raises TimeoutError. O(log n).

        Returns the job, or (job, payload) if the queue has payloads. Each job is done at most once.
        """
        limit = timeout_seconds(timeout)
        found = self._jobs.take(time, False)
        if type(found) is float:
            found = self._waiters.wait(self._jobs, partial(self._jobs.take, time, False), limit)
        if self._syncs:
            self._jobs.sync()
        return found

    def _ack(self, job: Job, token: int) -> bool:
        return self._synced(self._jobs.ack(job, token))

    def _retry(self, job: Job, token: int, delay: float) -> bool:
        return self._synced(self._jobs.retry(time, job, token, delay))

    def _extend(self, job: Job, token: int, lease: float) -> bool:
        return self._synced(self._jobs.extend(time, job, token, lease))


class AsyncDelayQueue(_Queue[Job, Payload]):
    """A DelayQueue whose `get`, `reserve` and leases are awaited. Cancelling one loses no job.

    Its other calls are plain, and work from any thread.
    """

    def _prepare_deliveries(self) -> None:
        self._waiters = TaskWaiters()
        self._undo: dict[object, Callable[[], bool]] = {}  # for deliveries that wait for the disk

    async def reserve(
        self, *, lease: Seconds = 30, timeout: Seconds | None = None
    ) -> AsyncLease[Job, Payload]:
        """Waits until a job is due and leases it, or raises TimeoutError. O(log n).

        The job stays in the queue, and is due again if the lease runs out before it is
        acknowledged. So each job is done at least once.
        """
        seconds, limit = lease_seconds(lease), timeout_seconds(timeout)
        found = self._jobs.reserve(time, seconds)
        if type(found) is float:
            found = await self._wait(self._jobs.reserve, seconds, limit)
        if self._syncs:
            job, _, _, token = found
            await self._sync_or_undo(partial(self._jobs.retry, time, job, token, 0))
        return AsyncLease(self, found)

    @overload
    async def get(self: AsyncDelayQueue[Job, None], *, timeout: Seconds | None = None) -> Job: ...
    @overload
    async def get(
        self: AsyncDelayQueue[Job, Text], *, timeout: Seconds | None = None
    ) -> tuple[Job, Text | None]: ...
    async def get(self, *, timeout: Seconds | None = None) -> Any:
        """Waits until a job is due and removes it, or raises TimeoutError. O(log n).

        Returns the job, or (job, payload) if the queue has payloads. Each job is done at most once.
        """
        limit = timeout_seconds(timeout)
        found = self._jobs.take(time, self._syncs)
        if type(found) is float:
            found = await self._wait(self._jobs.take, self._syncs, limit)
        if self._syncs:
            found, due = found
            job, payload = found if self._jobs.payloads else (found, None)
            await self._sync_or_undo(partial(self._jobs.put, time, job, payload, due, True, True))
        return found

    def close(self) -> None:
        """Shuts the queue down. If it has a file, syncs and releases that."""
        try:
            self._stop_deliveries()
        finally:
            self._jobs.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            self._stop_deliveries()
        finally:
            await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self.close))

    def _stop_deliveries(self) -> None:
        """Once the file is closed, a task that was cancelled could not give its job back."""
        self._jobs.shutdown()
        for delivery in list(self._undo):
            self._undo_delivery(delivery)

    async def _wait(self, deliver: Callable[[Any, Any], Any], argument: Any, limit: float) -> Any:
        async def look() -> Any:
            return deliver(time, argument)

        return await self._waiters.wait(self._jobs, look, limit)

    async def _sync_or_undo(self, undo: Callable[[], bool]) -> None:
        """Waits until a delivery is on the disk. If that is cancelled, gives the job back."""
        self._undo[delivery := object()] = undo
        try:
            await self._sync_in_thread()
        except asyncio.CancelledError:
            with suppress(ValueError):  # another thread has closed the queue
                self._undo_delivery(delivery)
            await self._sync_in_thread()
            raise
        except BaseException:
            with suppress(OSError, ValueError):  # the file may have failed
                self._undo_delivery(delivery)
            raise
        if not self._undo.pop(delivery, None):
            raise ShutDown("the queue is closed")

    def _undo_delivery(self, delivery: object) -> None:
        if undo := self._undo.pop(delivery, None):
            undo()

    async def _sync_in_thread(self) -> None:
        await asyncio.get_running_loop().run_in_executor(None, self._jobs.sync)

    async def _when_synced(self, result: bool) -> bool:
        if self._syncs:
            await self._sync_in_thread()
        return result

    async def _ack(self, job: Job, token: int) -> bool:
        return await self._when_synced(self._jobs.ack(job, token))

    async def _retry(self, job: Job, token: int, delay: float) -> bool:
        return await self._when_synced(self._jobs.retry(time, job, token, delay))

    async def _extend(self, job: Job, token: int, lease: float) -> bool:
        return await self._when_synced(self._jobs.extend(time, job, token, lease))
