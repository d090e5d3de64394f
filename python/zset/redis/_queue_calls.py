"""A queue's calls, as coroutines for either kind of client. Each is one run of lua/queue.lua."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from datetime import datetime
from typing import Any, Generic

from redis import ResponseError

from .._zset import ShutDown, _Jobs
from ..queue._arguments import Seconds, due_time, lease_seconds, timeout_seconds
from ..queue._types import DefaultsPayload, Job, Payload
from ._queue_waiting import NotDue, Waiting
from ._scripts import Access, Script
from ._slots import sibling
from ._store import patience
from ._transport import Transport

# Workers can drain a queue whose server is out of memory.
_READ, _ADD, _CHANGE = (Script("queue", use) for use in (Access.READ, Access.ADD, Access.REMOVE))

_ARRIVAL_SIZE = 8
_ENCODERS: dict[type, Callable[[Any], bytes]] = {str: str.encode, bytes: bytes, int: b"%d".__mod__}
_DECODERS: dict[type, Callable[[bytes], Any]] = {str: bytes.decode, bytes: bytes, int: int}


class QueueCalls(DefaultsPayload, Generic[Job, Payload]):
    members: type[Job]
    payloads: type[Payload] | None

    def __init__(
        self,
        transport: Transport,
        waiting: type[Waiting],
        members: type[Job],
        payloads: type[Payload] | None,
    ) -> None:
        self._local = _Jobs(members, payloads)  # always empty: it checks arguments, and has wakers
        self.members, self.payloads = self._local.members, self._local.payloads
        self._encode_job, self._decode_job = _ENCODERS[self.members], _DECODERS[self.members]
        self._encode_payload = _ENCODERS[self.payloads or bytes]
        self._decode_payload = _DECODERS[self.payloads or bytes]
        self._options = (
            f"format=1 queue members={self.members.__name__}"
            f" payloads={self.payloads.__name__ if self.payloads else None}"
        ).encode()
        key, self._transport = transport.key, transport
        self._order, wakeups = sibling(key, b"due"), sibling(key, b"wakeups")
        self._keys = key, self._order, wakeups
        self._waiting = waiting(transport, wakeups, self._local)

    async def put(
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
        time = due_time(delay, at)
        job, payload, nx = self._local.plain(job, payload, nx)
        return await self._put(_ADD, job, payload, time, int(at is not None), int(nx))

    async def cancel(self, job: Job) -> bool:
        """Removes a job, leased or not, and returns whether it was there. O(log n)."""
        return bool(await self._run(_CHANGE, b"cancel", self._checked(job)))

    async def peek(self) -> tuple[Job, float] | None:
        """The next job and the Unix time when it is due, or None. O(log n)."""
        first = await self._run(_READ, b"peek")
        return (self._decode_job(first[0]), float(first[1])) if first else None

    async def due_at(self, job: Job) -> float | None:
        """The Unix time when a job is due, or None if it is absent. O(1)."""
        try:
            sought = self._checked(job)
        except (TypeError, ValueError, OverflowError):
            self._local.__contains__(job)  # raises where a DelayQueue's lookup does
            return None
        due = await self._run(_READ, b"due_at", sought)
        return None if due is None else float(due)

    async def items(self) -> list[tuple[Job, float]]:
        """Every job and the Unix time when it is due, in order. O(n)."""
        if not (size := await self.size()):
            return []
        # Unlike a script, a long command makes no other client fail with BUSY.
        command = b"ZRANGE", self._order, 0, -1, b"WITHSCORES"
        reply = await self._transport.read(*command, wait=patience(size))
        if reply and not isinstance(reply[0], list):  # RESP2
            reply = zip(reply[::2], reply[1::2], strict=True)
        return [(self._decode_job(entry[_ARRIVAL_SIZE:]), float(due)) for entry, due in reply]

    async def size(self) -> int:
        """How many jobs there are, leased or not. O(1)."""
        return int(await self._run(_READ, b"size"))

    async def contains(self, job: Any) -> bool:
        """Whether a job is there, leased or not. O(1)."""
        return await self.due_at(job) is not None

    def shutdown(self) -> None:
        """Makes this object's `get` and `reserve`, waiting or later, raise ShutDown."""
        self._local.shutdown()
        self._waiting.stop()

    async def _put(self, script: Script, job: Job, payload: Payload | None, *how: float) -> bool:
        encoded = () if payload is None else (self._encode_payload(payload),)
        return bool(await self._run(script, b"put", self._encode_job(job), *how, *encoded))

    async def _put_back(self, job: Job, payload: Payload | None, due: float) -> None:
        """Undoes a `get`, even on a server that is out of memory, unless the job was put since."""
        is_date = nx = 1
        await self._put(_CHANGE, job, payload, due, is_date, nx)

    async def _reserve(self, lease: Seconds, timeout: Seconds | None) -> Any:
        """The fields of a lease. Its token is random, so an empty queue need keep no count."""
        seconds, limit, token = lease_seconds(lease), timeout_seconds(timeout), os.urandom(16).hex()
        look = functools.partial(self._deliver, seconds, token)
        job, payload, attempt, _ = await self._waiting.wait(look, limit)
        return job, payload, attempt, token

    async def _get(self, timeout: Seconds | None) -> Any:
        job, payload, _, _ = await self._waiting.wait(self._take, timeout_seconds(timeout))
        return (job, payload) if self.payloads else job

    async def _take(self) -> Any:
        return await self._deliver()

    async def _deliver(self, *lease: float | str) -> Any:
        """NotDue, or a job, its payload, the attempt, and when it was due."""
        if self._local.is_shut_down:
            raise ShutDown("the queue is shut down")
        reply = await self._run(_CHANGE, b"deliver", *lease)
        if len(reply) == 2:
            return NotDue(float(reply[0]), reply[1])
        job, payload, attempt, due = reply
        if payload is not None:
            payload = self._decode_payload(payload)
        return self._decode_job(job), payload, attempt, float(due)

    async def _ack(self, job: Job, token: str) -> bool:
        return await self._settle(job, token, b"ack")

    async def _retry(self, job: Job, token: str, delay: float) -> bool:
        return await self._settle(job, token, b"retry", delay)

    async def _extend(self, job: Job, token: str, lease: float) -> bool:
        return await self._settle(job, token, b"extend", lease)

    async def _settle(self, job: Job, *words: Any) -> bool:
        return bool(await self._run(_CHANGE, b"settle", self._encode_job(job), *words))

    def _checked(self, job: Any) -> bytes:
        return self._encode_job(self._local.plain(job, None, False)[0])

    async def _run(self, script: Script, *words: Any) -> Any:
        try:
            return await self._transport.run(script, self._keys, self._options, *words)
        except ResponseError as error:
            code, _, stored = str(error).partition(" ")
            if code != "ZSET_OPTIONS":
                raise
        key, ours = self._transport.key, self._options.decode()
        if stored.split()[1:2] != ["queue"]:
            raise ValueError(f"the key {key!r} holds something other than a delay queue")
        raise ValueError(f"the queue at {key!r} has other options: '{stored}', not '{ours}'")
