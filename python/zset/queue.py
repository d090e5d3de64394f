"""Delay queues: a job goes in with the time it is due, and comes out once that time has come.

Waiting consumers stand in line. Only the first watches the clock, and it wakes the second as it
leaves, so a job costs the same however many are waiting.
"""

from __future__ import annotations

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, Generic

from . import ZSet

if TYPE_CHECKING:  # a TypeVar takes no default before Python 3.13
    from typing_extensions import Self, TypeVar

    _Job = TypeVar("_Job", bound=str | bytes | int, default=str)
else:
    from typing import TypeVar

    _Job = TypeVar("_Job")

__all__ = ["AsyncDelayQueue", "DelayQueue"]

_Wake = Callable[[], object]

_LONGEST_SLEEP = 24 * 60 * 60.0  # the system's timers overflow on longer ones


def _seconds(name: str, value: float | timedelta) -> float:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if not math.isfinite(value):  # unlike float(), this refuses a string
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def _unix_time(at: float | datetime) -> float:
    if not isinstance(at, datetime):
        if isinstance(at, timedelta):
            raise TypeError("at is a point in time; give a timedelta as delay")
        return _seconds("at", at)
    if at.utcoffset() is None:
        raise ValueError("at must be an aware datetime: give it a tzinfo")
    return at.timestamp()


def _deadline(timeout: float | timedelta | None) -> float:
    if timeout is None or timeout == math.inf:
        return math.inf
    if (seconds := _seconds("timeout", timeout)) < 0:
        raise ValueError("timeout must not be negative")
    return time.monotonic() + seconds


class _Schedule(Generic[_Job]):
    """All of a delay queue but the way a consumer sleeps."""

    def __init__(self, *, members: type[_Job] = str) -> None:  # type: ignore[assignment]
        # A set for each clock, so that setting the system's moves dates but not delays.
        self._dated: ZSet[_Job, float] = ZSet(members=members, ties="arrival")
        self._delayed: ZSet[_Job, float] = self._dated.copy()
        self._line: list[_Wake] = []
        self._lock = threading.Lock()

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
        if at is None:
            wait = 0.0 if delay is None else _seconds("delay", delay)
            jobs, due = self._delayed, time.monotonic() + wait
        elif delay is None:
            jobs, due = self._dated, _unix_time(at)
        else:
            raise ValueError("give delay or at, not both")
        with self._lock:
            self._discard(job)
            jobs[job] = due
            if self._line and jobs.rank(job) == 0:
                self._line[0]()

    def cancel(self, job: _Job) -> bool:
        """Removes a job, and tells whether it was pending. O(log n)."""
        with self._lock:
            return self._discard(job)

    def __len__(self) -> int:
        with self._lock:
            return len(self._dated) + len(self._delayed)

    def __contains__(self, job: object) -> bool:
        with self._lock:
            return job in self._dated or job in self._delayed

    def serialize(self) -> bytes:
        """A snapshot of the pending jobs: a ZSet with arrival ties, scored by Unix time. O(n)."""
        return self._pending().serialize()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes that snapshot to a file, which is replaced whole or not at all. O(n)."""
        self._pending().save(path)

    @classmethod
    def deserialize(cls, data: bytes) -> Self:
        """The queue that `serialize` described. Jobs that fell due since are due at once. O(n)."""
        return cls._holding(ZSet.deserialize(data))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The queue that `save` wrote. Jobs that fell due since are due at once. O(n)."""
        return cls._holding(ZSet.load(path))

    @classmethod
    def _holding(cls, jobs: ZSet[Any, Any]) -> Self:
        options = (jobs.scores, jobs.ties, jobs.descending)
        if options != (float, "arrival", False) or not all(map(math.isfinite, jobs.values())):
            raise ValueError(
                "not a delay queue's snapshot, which ascends by finite float scores "
                "and has arrival ties"
            )
        queue = cls(members=jobs.members)
        queue._dated = jobs
        return queue

    def _pending(self) -> ZSet[_Job, float]:
        with self._lock:
            jobs, delayed = self._dated.copy(), self._delayed.copy()
        epoch = -time.monotonic() + time.time()  # read in this order, any error makes jobs later
        jobs.add_many((job, epoch + due) for job, due in delayed.items())
        return jobs

    def _discard(self, job: _Job) -> bool:
        return self._dated.discard(job) or self._delayed.discard(job)

    def _take(self) -> tuple[_Job | None, float]:
        """Removes and gives the job that is most overdue, or tells how long until one is due."""
        with self._lock:
            dated = self._dated.values()[0] - time.time() if self._dated else math.inf
            delayed = self._delayed.values()[0] - time.monotonic() if self._delayed else math.inf
            jobs, wait = (self._dated, dated) if dated <= delayed else (self._delayed, delayed)
            return jobs.pop_min()[0] if wait <= 0 else None, wait

    def _sleep_time(self, wake: _Wake, until_due: float, deadline: float) -> float:
        patience = deadline - time.monotonic()
        if patience <= 0:
            raise TimeoutError("no job came due in time")
        return min(patience, until_due if self._line[0] is wake else math.inf, _LONGEST_SLEEP)

    @contextmanager
    def _in_line(self, wake: _Wake) -> Iterator[None]:
        with self._lock:
            self._line.append(wake)
        try:
            yield
        finally:
            with self._lock:
                was_first = self._line[0] is wake
                self._line.remove(wake)
                if was_first and self._line and (self._dated or self._delayed):
                    self._line[0]()


class DelayQueue(_Schedule[_Job]):
    """A delay queue for any number of threads. Each job is delivered once, and never early.

    Jobs are strings, or the `members` given: bytes or int.
    """

    def get(self, *, timeout: float | timedelta | None = None) -> _Job:
        """Blocks until a job is due and gives it, or raises TimeoutError. O(log n)."""
        deadline = _deadline(timeout)
        job, _ = self._take()
        if job is not None:
            return job
        bell = threading.Event()
        wake = bell.set
        with self._in_line(wake):
            while True:
                job, until_due = self._take()
                if job is not None:
                    return job
                bell.wait(self._sleep_time(wake, until_due, deadline))
                bell.clear()


class AsyncDelayQueue(_Schedule[_Job]):
    """A DelayQueue whose `get` is awaited. Its other calls are plain, and work from any thread."""

    async def get(self, *, timeout: float | timedelta | None = None) -> _Job:
        """Waits until a job is due and gives it, or raises TimeoutError. O(log n).

        Nothing is awaited between taking a job and giving it, so cancelling loses none.
        """
        deadline = _deadline(timeout)
        job, _ = self._take()
        if job is not None:
            return job
        loop, bell = asyncio.get_running_loop(), asyncio.Event()
        wake = partial(loop.call_soon_threadsafe, bell.set)
        with self._in_line(wake):
            while True:
                job, until_due = self._take()
                if job is not None:
                    return job
                alarm = loop.call_later(self._sleep_time(wake, until_due, deadline), bell.set)
                try:
                    await bell.wait()
                finally:
                    alarm.cancel()
                bell.clear()
