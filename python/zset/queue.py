"""Delay queues: a job goes in with the time it is due, and comes out once that time has come.

Waiting consumers are kept in order of arrival. Only the first sleeps until the next job is due, and
it wakes the second as it leaves, so a job costs the same however many are waiting. Each event loop
has its own list of waiters, since a loop may stop at any time with its tasks still waiting.
"""

from __future__ import annotations

import asyncio
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Generic

from . import ZSet
from ._times import duration, unix_time

if TYPE_CHECKING:  # a TypeVar takes no default before Python 3.13
    from typing_extensions import Self, TypeVar

    _Job = TypeVar("_Job", bound=str | bytes | int, default=str)
else:
    from typing import TypeVar

    _Job = TypeVar("_Job")

__all__ = ["AsyncDelayQueue", "DelayQueue"]

_MAX_SLEEP = 24 * 60 * 60.0  # the system's timers overflow on longer ones
_TIE_WINDOW = 1.5e-6  # seconds: a datetime drops up to a microsecond, and a float rounds
_CLOCK_STEP = 1.0  # seconds: less may be only a pause between reading the two clocks


def _finite(name: str, seconds: float) -> float:
    if not math.isfinite(seconds):
        raise ValueError(f"{name} must be finite, not {seconds}")
    return seconds


def _deadline(timeout: float | timedelta | None) -> float:
    seconds = math.inf if timeout is None else duration("timeout", timeout)
    if not seconds >= 0:
        raise ValueError(f"timeout must not be negative or NaN, but is {seconds}")
    return time.monotonic() + seconds


def _sleep_time(is_first: bool, until_due: float, deadline: float) -> float:
    remaining = deadline - time.monotonic()
    if remaining <= 0:
        raise TimeoutError("no job came due in time")
    return min(remaining, until_due if is_first else math.inf, _MAX_SLEEP)


class _LoopEvent:
    """An event that a task waits for and any thread sets, even once the loop has stopped."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._event, self._is_set = loop, asyncio.Event(), False

    def set(self) -> None:
        if not self._is_set:  # or calls would pile up in a stopped loop
            self._is_set = True
            with suppress(RuntimeError):  # the loop is closed
                self._loop.call_soon_threadsafe(self._event.set)

    def clear(self) -> None:
        self._event.clear()
        self._is_set = False

    async def wait(self, timeout: float) -> None:
        timer = self._loop.call_later(timeout, self._event.set)
        try:
            await self._event.wait()
        finally:
            timer.cancel()


_Event = threading.Event | _LoopEvent


class _Schedule(Generic[_Job]):
    """All of a delay queue but the way a consumer sleeps."""

    def __init__(self, *, members: type[_Job] = str) -> None:  # type: ignore[assignment]
        # Unix times give the order. The monotonic clock decides when a delay is over.
        self._jobs: ZSet[_Job, float] = ZSet(members=members, ties="arrival")
        self._delay_ends: ZSet[_Job, float] = self._jobs.copy()
        self._epoch = time.time() - time.monotonic()
        self._waiters: dict[asyncio.AbstractEventLoop | None, list[_Event]] = {}
        self._lock = threading.RLock()  # the collector may end an abandoned wait at any time

    def put(
        self,
        job: _Job,
        *,
        delay: float | timedelta | None = None,
        at: float | datetime | None = None,
    ) -> None:
        """Schedules a job `delay` seconds from now, `at` a Unix time, or now. O(log n).

        A job that is pending is rescheduled, and goes behind others due at the same time.
        """
        if at is not None and delay is not None:
            raise ValueError("give delay or at, not both")
        date = None if at is None else _finite("at", unix_time("at", at))
        wait = 0.0 if delay is None else _finite("delay", duration("delay", delay))
        with self._lock:
            due = self._now() + wait if date is None else date
            self._discard(job)
            tied = self._jobs.range_by_score(due, due + _TIE_WINDOW, reverse=True, limit=1)
            self._jobs[job] = tied[0][1] if tied else due
            if date is None:
                self._delay_ends[job] = time.monotonic() + wait
            if self._waiters and self._jobs.rank(job) == 0:
                self._wake()

    def cancel(self, job: _Job) -> bool:
        """Removes a job, and returns whether it was pending. O(log n)."""
        with self._lock:
            return self._discard(job)

    def __len__(self) -> int:
        with self._lock:
            return len(self._jobs)

    def __contains__(self, job: object) -> bool:
        with self._lock:
            return job in self._jobs

    def serialize(self) -> bytes:
        """A snapshot of the pending jobs: a ZSet with arrival ties, scored by Unix time. O(n)."""
        return self._pending().serialize()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes that snapshot to a file, which is replaced whole or not at all. O(n)."""
        self._pending().save(path)

    @classmethod
    def deserialize(cls, data: bytes) -> Self:
        """The queue that `serialize` described. Jobs that fell due since are due at once. O(n)."""
        return cls._from_jobs(ZSet.deserialize(data), "")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The queue that `save` wrote. Jobs that fell due since are due at once. O(n)."""
        return cls._from_jobs(ZSet.load(path), f" (in {os.fspath(path)!r})")

    @classmethod
    def _from_jobs(cls, jobs: ZSet[Any, Any, Any], where: str) -> Self:
        options = (jobs.scores, jobs.ties, jobs.descending)
        if options != (float, "arrival", False) or not all(map(math.isfinite, jobs.values())):
            raise ValueError(
                "not a delay queue's snapshot, which ascends by finite float scores "
                f"and has arrival ties{where}"
            )
        if jobs.payloads or jobs.ttl or jobs.max_size:
            raise ValueError(
                f"not a delay queue's snapshot, which has no payloads, ttl or max_size{where}"
            )
        queue = cls(members=jobs.members)
        queue._jobs = jobs
        return queue

    def _pending(self) -> ZSet[_Job, float]:
        with self._lock:
            self._now()
            return self._jobs.copy()

    def _discard(self, job: _Job) -> bool:
        self._delay_ends.discard(job)
        return self._jobs.discard(job)

    def _now(self) -> float:
        """The Unix time. If the system's clock was set, delayed jobs first move with it."""
        now = time.time()
        epoch = now - time.monotonic()
        if abs(epoch - self._epoch) > _CLOCK_STEP:
            self._epoch = epoch
            self._jobs.add_many((job, epoch + end) for job, end in self._delay_ends.items())
            self._wake()
        return now

    def _take(self) -> tuple[_Job | None, float]:
        """Removes and returns the job that is most overdue, or else how long until one is due."""
        with self._lock:
            if not self._jobs:
                return None, math.inf
            now = self._now()
            job, due = self._jobs.items()[0]
            end = self._delay_ends.get(job)
            wait = due - now if end is None else end - time.monotonic()
            if wait > 0:
                return None, wait
            self._discard(job)
            return job, 0

    def _wake(self) -> None:
        for loop, waiters in self._waiters.copy().items():
            if loop and loop.is_closed():
                self._waiters.pop(loop, None)
            else:
                waiters[0].set()

    @contextmanager
    def _waiting(
        self, event: _Event, loop: asyncio.AbstractEventLoop | None = None
    ) -> Iterator[list[_Event]]:
        with self._lock:
            waiters = self._waiters.setdefault(loop, [])
            waiters.append(event)
        try:
            yield waiters
        finally:
            with self._lock:
                was_first = waiters[0] is event
                waiters.remove(event)
                if not waiters:
                    self._waiters.pop(loop, None)
                elif was_first and self._jobs:
                    waiters[0].set()


class DelayQueue(_Schedule[_Job]):
    """A delay queue for any number of threads. Each job is delivered once, and never early.

    Jobs are strings, or the `members` given: bytes or int.
    """

    def get(self, *, timeout: float | timedelta | None = None) -> _Job:
        """Blocks until a job is due and returns it, or raises TimeoutError. O(log n)."""
        deadline = _deadline(timeout)
        job, _ = self._take()
        if job is not None:
            return job
        event = threading.Event()
        with self._waiting(event) as waiters:
            while True:
                job, until_due = self._take()
                if job is not None:
                    return job
                event.wait(_sleep_time(waiters[0] is event, until_due, deadline))
                event.clear()


class AsyncDelayQueue(_Schedule[_Job]):
    """A DelayQueue whose `get` is awaited. Its other calls are plain, and work from any thread."""

    async def get(self, *, timeout: float | timedelta | None = None) -> _Job:
        """Waits until a job is due and returns it, or raises TimeoutError. O(log n).

        Nothing is awaited between taking a job and returning it, so cancelling loses none.
        """
        deadline = _deadline(timeout)
        job, _ = self._take()
        if job is not None:
            return job
        loop = asyncio.get_running_loop()
        event = _LoopEvent(loop)
        with self._waiting(event, loop) as waiters:
            while True:
                job, until_due = self._take()
                if job is not None:
                    return job
                await event.wait(_sleep_time(waiters[0] is event, until_due, deadline))
                event.clear()
