"""Calls on the whole set: to the server and back, and its expiry."""

from __future__ import annotations

import math
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from redis import exceptions

from .._times import duration
from .._zset import ZSet
from ._base import Calls, is_plain
from ._encoded import all_keys, stored_options
from ._scripts import Access, Script
from ._slots import sibling
from ._store import Local
from ._transport import Command

_BEGIN_UPLOAD = Script("begin_upload", Access.ADD)
_FINISH_UPLOAD = Script("finish_upload", Access.REMOVE)

_MAX_EXPIRY = 9e15  # seconds: Redis keeps the deadline as 63 bits of milliseconds
_COMMANDS_PER_TRIP = 16
_DRAFT_TTL = 60  # seconds, renewed each trip


def _check_fit(source: Local, target: Local) -> None:
    """Raises if a set with the options of `target` would lose something of `source`."""
    if source.members is not target.members:
        raise TypeError(f"upload takes a ZSet with members={target.members.__name__}")
    if source.ttl is not None and source.clock is not None:
        raise ValueError("the deadlines of a set with clock= are not times of the server's clock")
    lost = {
        "scores": source.scores != target.scores and (source.scores, target.scores) != (float, int),
        "ties": source.ties not in (target.ties, "member"),
        "payloads": source.payloads not in (target.payloads, None),
        "ttl": source.ttl is not None and target.ttl is None,
        "max_size": source.max_size is not None and is_plain(target),
    }
    for name in filter(lost.get, lost):
        raise ValueError(
            f"the ZSet has {name}={getattr(source, name)!r}, and this set has "
            f"{name}={getattr(target, name)!r}: give both the same {name} option"
        )
    if len(source) > (target.max_size or math.inf):
        raise ValueError(f"the ZSet is larger than max_size={target.max_size}: trim() it first")


def _converted(source: Local, target: Local) -> Local:
    """The entries of `source`, written in its order to an empty set with other options."""
    rows = source.range_by_score(with_payloads=source.payloads is not None)
    target.add_many(rows)
    for member, *_ in rows if source.ttl is not None else ():
        with suppress(KeyError):  # it has expired meanwhile
            target.set_ttl(member, source.get_ttl(member) or 0)
    return target


class TransferCalls(Calls):
    async def upload(self, zset: Local) -> None:
        """Replaces the set with all that `zset` holds, atomically, and keeps its expiry."""
        if not isinstance(zset, ZSet):
            raise TypeError(f"upload takes a ZSet, not {type(zset).__name__}")
        source, store = ZSet.copy(zset), self._store  # other threads may go on writing to `zset`
        _check_fit(source, self._empty)
        if store.options not in (None, stored_options(source)):
            source = _converted(source, self._empty.copy())

        transport, name = store.transport, b"upload:" + secrets.token_hex(12).encode()
        drafts = [sibling(transport.key, b"%s:%d" % (name, i)) for i in range(len(store.keys))]
        try:
            sizes = await self._build(store.upload_commands(source, drafts))
            keys = *all_keys(transport.key), *sizes
            await transport.run(_FINISH_UPLOAD, keys, *sizes.values())
        except exceptions.ResponseError as error:
            # After any other error, or a cancellation, the drafts are left to expire. Chunks may
            # still be on their way, and one that followed a DEL would make a key with no expiry.
            with suppress(exceptions.RedisError):
                # Not UNLINK: a server that the drafts have filled needs the memory now.
                await transport.write(b"DEL", *drafts)
            await store.explain(error)

    async def _build(self, commands: Iterator[Command]) -> Counter[bytes]:
        """Sends commands that add pairs to drafts, which may be repeated. Returns their sizes."""
        transport, sizes = self._store.transport, Counter[bytes]()
        while trip := list(islice(commands, _COMMANDS_PER_TRIP)):
            for name, draft, *words in trip:
                if draft not in sizes:
                    begin = 1, draft, _DRAFT_TTL, name, *words[:2]
                    await transport.send([_BEGIN_UPLOAD.by_text + begin], repeatable=True)
                sizes[draft] += len(words) // 2
            renewals = [(b"EXPIRE", draft, _DRAFT_TTL) for draft in sizes]
            await transport.send([*trip, *renewals], repeatable=True)
        return sizes

    async def download(self) -> Local:
        """A ZSet of all that the set holds at one instant, whatever others are writing."""
        return await self._store.download(whole=True)

    async def copy(self) -> Local:
        """The same as `download`: a copy is local."""
        return await self.download()

    async def serialize(self) -> bytes:
        """A snapshot of what `download` returns."""
        return (await self.download()).serialize()

    async def expire(self, seconds: Any) -> bool:
        """Has the set deleted that long from now. False if it is empty, and so has no keys."""
        seconds = duration("seconds", seconds)
        if not 0 <= seconds <= _MAX_EXPIRY:
            raise ValueError(f"seconds must be from 0 to {_MAX_EXPIRY:g}, not {seconds}")
        return await self._store.expire(math.ceil(seconds * 1000))
