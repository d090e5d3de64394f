"""How threads and tasks wait until a job is due.

Consumers wait in groups. Only a group's leader sleeps until the next job is due, and the next one
leads when it leaves, so a job costs the same however many are waiting. A leader adds a waker to the
queue before it looks for a job, so it misses no change.

Whatever can stop at any time is a group of its own, and so holds up nobody else: each event loop,
and each wait of the main thread, where signal handlers run and KeyboardInterrupt is raised.

`look` returns a delivery, or the seconds until one is due, as a float.
"""

from __future__ import annotations

import asyncio
import math
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from .._zset import _Jobs

# Timers stop while the machine is suspended, and miss a step of the system's clock.
MAX_SLEEP = 10.0  # seconds
_MAX_TIMER = 24 * 60 * 60.0  # the system's timers overflow on much longer ones


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError("no job came due in time")
    return left


class ThreadWaiters:
    """The threads that wait on one queue."""

    def __init__(self) -> None:
        # By process, since the thread that has the lock is gone from the child of a fork.
        self._leader_locks: dict[int, threading.Lock] = {}

    def wait(self, jobs: _Jobs, look: Callable[[], Any], timeout: float) -> Any:
        """Call this once `look` has found nothing due."""
        deadline = time.monotonic() + timeout
        left = _time_left(deadline)
        if threading.get_ident() == threading.main_thread().ident:
            return _lead(jobs, look, deadline)
        leader_lock = self._leader_locks.setdefault(os.getpid(), threading.Lock())
        while not leader_lock.acquire(timeout=min(left, MAX_SLEEP)):
            if type(found := look()) is not float:
                return found
            left = _time_left(deadline)
        try:
            return _lead(jobs, look, deadline)
        finally:
            leader_lock.release()


def _lead(jobs: _Jobs, look: Callable[[], Any], deadline: float) -> Any:
    while True:
        # Unlike an Event, a bare lock is released in one step, which a signal handler may take.
        woken = threading.Lock()
        woken.acquire()
        waker = woken.release
        try:
            jobs.add_waker(waker)
            if type(found := look()) is not float:
                return found
            woken.acquire(timeout=min(found, _time_left(deadline), MAX_SLEEP))
        finally:
            jobs.remove_waker(waker)


class _Task:
    """A waiting task."""

    __slots__ = ("_loop", "_woken", "is_leader")

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._woken, self.is_leader = loop, loop.create_future(), False

    def wake(self) -> None:
        if not self._woken.done() and not self._loop.is_closed():
            self._woken.set_result(None)

    def wake_from_any_thread(self) -> None:
        with suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(self.wake)

    async def sleep(self, seconds: float) -> None:
        timer = self._loop.call_later(seconds, self.wake) if seconds < math.inf else None
        try:
            await self._woken
        finally:
            if timer:
                timer.cancel()
        self._woken = self._loop.create_future()

    async def follow(self, deadline: float) -> None:
        """Sleeps until this task leads, or its time is up."""
        while not self.is_leader and (left := deadline - time.monotonic()) > 0:
            await self.sleep(_MAX_TIMER if _MAX_TIMER < left < math.inf else left)

    async def lead(self, jobs: _Jobs, look: Callable[[], Awaitable[Any]], deadline: float) -> Any:
        waker = self.wake_from_any_thread
        while True:
            try:
                jobs.add_waker(waker)
                if type(found := await look()) is not float:
                    return found
                await self.sleep(min(found, _time_left(deadline), MAX_SLEEP))
            finally:
                jobs.remove_waker(waker)


_Group = OrderedDict[_Task, None]  # in order of arrival; a dict is slow to find its first key


class TaskWaiters:
    """The tasks that wait on one queue."""

    def __init__(self) -> None:
        # By the loop's id. Only its tasks keep a group, so nothing here keeps an abandoned loop.
        self._groups: WeakValueDictionary[int, _Group] = WeakValueDictionary()

    async def wait(self, jobs: _Jobs, look: Callable[[], Awaitable[Any]], timeout: float) -> Any:
        """Call this once `look` has found nothing due."""
        deadline = time.monotonic() + timeout
        _time_left(deadline)
        loop = asyncio.get_running_loop()
        group, task = self._groups.setdefault(id(loop), _Group()), _Task(loop)
        try:
            try:
                group[task] = None
                task.is_leader = next(iter(group)) is task
                await task.follow(deadline)
                return await task.lead(jobs, look, deadline)  # with no time left, one last look
            finally:
                _leave(group, task)
        except BaseException:
            _leave(group, task)  # again, since that is where an interrupt may have come
            raise


def _leave(group: _Group, task: _Task) -> None:
    group.pop(task, None)
    if group and not (first := next(iter(group))).is_leader:
        first.wake()
        first.is_leader = True
