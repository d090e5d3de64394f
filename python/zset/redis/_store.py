"""What a set's calls need from the server, in either layout of docs/redis-format.md.

Arguments are valid, and members are bytes already. `down` says that ranks count from the highest
score. A `cut` names a gap between entries, and a `query` is one of lua/find.lua with its arguments.
"""

from __future__ import annotations

import functools
import operator
import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple, NoReturn, SupportsIndex

from redis import ResponseError

from .._zset import ZSet, _encode_member, _unpack_columns
from ._scripts import Access, Script
from ._transport import USUAL_WAIT, Command, Transport, Wait

ALL = 2**40  # more than a key can hold, and exact in Lua
CHUNK = 1000  # entries a command, where there may be many
LARGE = 10_000  # entries, past which a call may outlast the client's timeout
HUGE = 50_000  # writes, past which one script would keep other clients waiting too long

_SECONDS_PER_ENTRY = 1e-4  # many times what any script takes
_REQUEST = struct.Struct(">???ddd")  # as lua/window.lua reads it

Local = ZSet[Any, Any, Any]
Flags = tuple[bool, bool, bool, bool]  # nx, xx, gt, lt
NO_FLAGS: Flags = False, False, False, False
Query = tuple[Any, ...]
Row = tuple[Any, ...]  # a member as given, its score or increment, and perhaps its payload


def clamp(count: SupportsIndex | None) -> int:
    """A rank or a count within the server's range. None is no limit."""
    return ALL if count is None else max(-ALL, min(operator.index(count), ALL))


def patience(entries: int) -> Wait:
    """Giving up on a call does not stop it, so one that is sure to take long gets the time."""
    return Wait(extra=entries * _SECONDS_PER_ENTRY) if entries > LARGE else USUAL_WAIT


def packed_chunks(reply: bytes | list[bytes]) -> list[bytes]:
    """The strings of a reply from lua/rows.lua."""
    return [reply] if isinstance(reply, bytes) else reply


class NoSum(NamedTuple):
    """The increment of a batch that ZSet would raise for, and the score that it met."""

    at: int
    score: Any


class Scripts:
    """Those that suit either layout, for one of them."""

    def __init__(self, store: str) -> None:
        self.read_range = Script("read_range", Access.READ, store=store)
        self.remove_range = Script("remove_range", Access.REMOVE, store=store)
        self.ranks = Script("ranks", Access.READ, store=store)
        self.sample = Script("sample", Access.READ, store=store)
        self.gather = Script("gather", Access.READ, store=store)


class Store(ABC):
    scripts: Scripts
    keys: tuple[bytes, ...]
    options: str | None = None  # as they are stored

    def __init__(self, transport: Transport, empty: Local) -> None:
        self.transport, self.empty = transport, empty.copy()
        self.encode_member: Callable[[Any], bytes] = functools.partial(_encode_member, self.empty)

    # Values

    @abstractmethod
    def cut(self, bound: Any, past: bool) -> bytes:
        """The gap before the scores that start as `bound` does, or `past` them."""

    @abstractmethod
    def cursor_words(self, cursor: str, reverse: bool) -> Query: ...

    @abstractmethod
    def entries(self, column: list[Any]) -> list[tuple[Any, Any]]: ...

    @abstractmethod
    def fill(self, local: Local, columns: list[list[Any]]) -> None:
        """Adds a chunk to a local set. Unless it has deadlines, its members never expire."""

    @abstractmethod
    def score_cuts(
        self, min: Any, max: Any, exclude_min: bool, exclude_max: bool
    ) -> tuple[bytes, bytes]: ...

    def rows(self, reply: Any, with_payloads: bool) -> tuple[list[Any], list[Any]]:
        """The facts and the rows of a reply from lua/rows.lua."""
        rows: list[Any] = []
        for chunk in packed_chunks(reply):
            facts, column, payloads, _ = _unpack_columns(chunk)
            entries = self.entries(column)
            if with_payloads:
                rows += map(operator.add, entries, zip(map(self.decode_payload, payloads)))
            else:
                rows += entries
        return facts, rows

    def decode_payload(self, payload: bytes | None) -> Any:
        return payload.decode() if payload is not None and self.empty.payloads is str else payload

    def local(self, reply: Any) -> Local:
        """A ZSet of a reply from lua/rows.lua, which it uses up so as to hold only one of them."""
        local, chunks = self.empty.copy(), packed_chunks(reply)
        while chunks:
            self.fill(local, _unpack_columns(chunks.pop()))
        return local

    # Scripts

    @abstractmethod
    async def run(self, script: Script, *arguments: Any, wait: Wait = USUAL_WAIT) -> Any: ...

    async def explain(self, error: ResponseError) -> NoReturn:
        """Raises the error, or a ValueError if it comes from the set's options."""
        code, key = str(error).partition(" ")[0], self.transport.key
        if code in _REMEDIES:
            raise ValueError(f"the set at {key!r} {_REMEDIES[code]}") from None
        if code not in ("WRONGTYPE", "ZSET_OPTIONS"):
            raise error
        kind = await self.transport.read(b"TYPE", key)
        stored = await self.transport.read(b"HGET", key, b"options") if kind == b"hash" else None
        if stored and re.match(rb"format=\d+ queue ", stored):
            raise ValueError(f"{key!r} holds a delay queue, not a set: use another key") from None
        if kind not in (b"zset", b"none") and not re.match(rb"format=\d+ members=", stored or b""):
            raise ResponseError(f"WRONGTYPE {key!r} holds a {kind.decode()}, not a set") from None
        ordinary = "is an ordinary sorted set"
        theirs = f"has {stored.decode(errors='replace')!r}" if stored else ordinary
        ours = f"has {self.options!r}" if self.options else ordinary
        raise ValueError(
            f"the set at {key!r} {theirs}, and this one {ours}: to change its options, download() "
            "it with the old ones and upload() that with the new"
        ) from None

    async def window(
        self,
        script: Script,
        action: bytes | int,
        query: Query,
        down: bool = False,
        offset: int = 0,
        limit: int = ALL,
        payloads: bool = False,
        deadlines: bool = False,
    ) -> Any:
        """Acts on what a query finds. If that is large, the script first says how large."""
        request = down, payloads, deadlines, offset, limit
        reply = await self.run(script, action, _REQUEST.pack(*request, LARGE), *query)
        if type(reply) is list and type(count := reply[0]) is int:
            words = action, _REQUEST.pack(*request, ALL), *query
            reply = await self.run(script, *words, wait=patience(count))
        return reply

    async def read(self, query: Query, down: bool = False, *window: Any, **detail: bool) -> Any:
        return await self.window(
            self.scripts.read_range, b"ordinal", query, down, *window, **detail
        )

    # Reads that an ordinary sorted set has a command for

    @abstractmethod
    async def size(self) -> int: ...

    @abstractmethod
    async def score(self, member: bytes) -> Any: ...

    @abstractmethod
    async def scores(self, members: list[bytes]) -> list[Any]: ...

    @abstractmethod
    async def subset(self, members: list[bytes], whole: bool) -> Local:
        """Those that are present; if `whole`, with their payloads and deadlines."""

    @abstractmethod
    async def payload(self, member: bytes) -> Any: ...

    @abstractmethod
    async def time_left(self, member: bytes) -> float | None: ...

    async def ranks(self, members: list[bytes], kind: bytes, down: bool) -> list[int | None]:
        wait = patience(len(members))
        reply = await self.run(self.scripts.ranks, kind, int(down), *members, wait=wait)
        return _unpack_columns(reply)[0]

    async def rank(self, member: bytes, down: bool) -> int | None:
        return (await self.ranks([member], b"ordinal", down))[0]

    async def range_by_rank(self, start: int, stop: int, down: bool) -> list[Any]:
        return self.rows(await self.read((b"ranks", start, stop), down), False)[1]

    async def members_by_rank(self, start: int, stop: int, down: bool) -> list[Any]:
        return [member for member, _ in await self.range_by_rank(start, stop, down)]

    async def range_by_score(
        self, low: bytes, high: bytes, down: bool, offset: int, limit: int, payloads: bool
    ) -> list[Any]:
        reply = await self.read((b"scores", low, high), down, offset, limit, payloads)
        return self.rows(reply, payloads)[1]

    async def count_by_score(self, low: bytes, high: bytes) -> int:
        return int(await self.window(self.scripts.read_range, b"count", (b"scores", low, high)))

    async def range_by_lex(
        self, low: bytes, high: bytes, down: bool, offset: int, limit: int, payloads: bool
    ) -> list[Any] | None:
        """None if the scores are unequal. These cuts are ZLEXCOUNT's upper bounds."""
        reply = await self.read((b"members", low, high), down, offset, limit, payloads)
        return None if reply is None else self.rows(reply, payloads)[1]

    async def count_by_lex(self, low: bytes, high: bytes) -> int | None:
        query = b"members", low, high
        count: int | None = await self.window(self.scripts.read_range, b"count", query)
        return count

    async def download(self, whole: bool) -> Local:
        # From the top, since `local` takes the last chunk first, and a set fills best upward.
        return self.local(await self.read((b"all",), True, payloads=whole, deadlines=whole))

    # Writes

    @abstractmethod
    async def add(self, row: Row, flags: Flags, ttl: float | None) -> int:
        """The value of an Outcome."""

    async def assign(self, member: Any, score: Any) -> None:
        await self.add((member, score), NO_FLAGS, None)

    @abstractmethod
    async def add_many(
        self, rows: list[Row], flags: Flags, ttl: float | None
    ) -> tuple[int, int]: ...

    @abstractmethod
    async def incr(self, row: Row, flags: Flags, ttl: float | None) -> Any:
        """The new score, None if it was stopped, or a NoSum."""

    @abstractmethod
    async def incr_many(self, rows: list[Row], ttl: float | None) -> NoSum | None: ...

    @abstractmethod
    async def setdefault(self, member: Any, score: Any) -> Any:
        """The member's score, or None if the cap kept it out."""

    @abstractmethod
    async def pop(self, member: bytes) -> Any: ...

    async def pop_range(
        self, query: Query, down: bool, offset: int, limit: int, payloads: bool
    ) -> list[Any]:
        """Removes and returns entries, or removes none if one of them does not decode."""
        window = down, offset, limit, payloads
        reply = await self.window(self.scripts.remove_range, b"pop", query, *window)
        return self.rows(reply, payloads)[1]

    async def pop_end(self, highest: bool, payloads: bool) -> list[Any]:
        return await self.pop_range((b"all",), highest, 0, 1, payloads)

    @abstractmethod
    async def discard(self, members: list[bytes]) -> int: ...

    async def remove_by_rank(self, start: int, stop: int, down: bool, step: int = 1) -> int:
        query = b"ranks", start, stop
        return int(await self.window(self.scripts.remove_range, step, query, down))

    async def remove_by_score(self, low: bytes, high: bytes) -> int:
        return int(await self.window(self.scripts.remove_range, 1, (b"scores", low, high)))

    @abstractmethod
    async def clear(self) -> None: ...

    @abstractmethod
    async def expire(self, milliseconds: int) -> bool: ...

    @abstractmethod
    def upload_commands(self, source: Local, drafts: Sequence[bytes]) -> Iterator[Command]:
        """HSETs and ZADDs that build a set, which has these options, under other names."""


def padded(column: list[Any]) -> Iterator[Any]:
    """A column that was not asked for is empty, and stands for all None."""
    return iter(column) if column else repeat(None)


_REMEDIES = {
    "ZSET_FOREIGN": "has members that are not packed integers, such as decimal ids that another "
    "client wrote: use members=str",
    "ZSET_OVER_CAP": "is larger than max_size: trim() it first, with its old max_size",
    "ZSET_INCOMPLETE": "has lost a key, as to eviction or RENAME: clear() it, or upload() it again",
}
