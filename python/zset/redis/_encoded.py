"""A set with any other option: a hash, a sorted set of libzset's sort keys, and its deadlines."""

from __future__ import annotations

import functools
import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, takewhile
from typing import Any

from redis import ResponseError, exceptions

from .._zset import (
    ZSet,
    _advance_sequence,
    _cursor_key,
    _decode_key,
    _decode_score,
    _encode_bound,
    _encode_increment,
    _encode_member,
    _encode_score,
    _next_sequence,
    _put_key,
    _read_key,
    _unpack_columns,
)
from ._scripts import Access, Script
from ._slots import sibling
from ._store import (
    CHUNK,
    HUGE,
    NO_FLAGS,
    Flags,
    Local,
    NoSum,
    Query,
    Row,
    Scripts,
    Store,
    padded,
    patience,
)
from ._transport import USUAL_WAIT, Command, Transport, Wait

_LOOKUP = Script("lookup", Access.READ)
_WRITE = Script("encoded_writes", Access.ADD)
_EDIT = Script("encoded_edits", Access.ADD)
_REMOVE = Script("encoded_edits", Access.REMOVE)

_WRITE_REQUEST = struct.Struct(">?????d")  # as lua/encoded_writes.lua reads it
_PURGE_WAIT = Wait(limit=0.1)
_NX: Flags = True, False, False, False


def all_keys(key: bytes) -> tuple[bytes, bytes, bytes]:
    return key, sibling(key, b"order"), sibling(key, b"deadlines")


def _as_tuple(option: Any) -> tuple[Any, ...]:
    return option if isinstance(option, tuple) else (option,)


def stored_options(z: Local) -> str:
    """The options that shape the keys. The values of `ttl` and `max_size` do not."""
    return (
        f"format=1 members={z.members.__name__}"
        f" scores={','.join(kind.__name__ for kind in _as_tuple(z.scores))}"
        f" descending={','.join(map(str, _as_tuple(z.descending)))} ties={z.ties}"
        f" payloads={z.payloads.__name__ if z.payloads else None}"
        f" ttl={'None' if z.ttl is None else 'allowed'}"
    )


class EncodedStore(Store):
    """An entry in a reply is its sort key. A cut is ZLEXCOUNT's upper bound."""

    scripts = Scripts("encoded")

    def __init__(self, transport: Transport, empty: Local) -> None:
        super().__init__(transport, empty)
        self.keys = all_keys(transport.key)[: 2 if empty.ttl is None else 3]
        self.options = stored_options(empty)
        self._decode_key = functools.partial(_decode_key, self.empty)
        self._payload_kind: Local = ZSet(members=empty.payloads or bytes)

        kinds, directions = _as_tuple(empty.scores), _as_tuple(empty.descending)
        self._head_size = 8 * len(kinds) + 8 * (empty.ties == "arrival")
        settings = struct.pack(  # as lua/records.lua reads them
            ">BBBBb?dd8s",
            8 * len(kinds),
            self._head_size,
            sum((kind is int) << i for i, kind in enumerate(kinds)),
            sum((down != directions[0]) << i for i, down in enumerate(directions)),
            -1 if directions[0] else 1,
            empty.payloads is not None,
            empty.ttl or 0,
            empty.max_size or math.inf,
            _next_sequence(self.empty),
        )
        # The last byte says whether a script is to fail if many members have expired.
        self._settings = b"%s%s\0\1" % (settings, self.options.encode())
        self._settings_for_any_backlog = self._settings[:-1] + b"\0"

    def cut(self, bound: Any, past: bool) -> bytes:
        key = _encode_bound(self.empty, bound, past)
        return b"+" if key is None else b"(" + key

    def score_cuts(
        self, min: Any, max: Any, exclude_min: bool, exclude_max: bool
    ) -> tuple[bytes, bytes]:
        high = self.cut(max, not exclude_max)
        return self.cut(min, bool(exclude_min)), b"+" if high == b"(" else high

    def cursor_words(self, cursor: str, reverse: bool) -> Query:
        return (_cursor_key(self.empty, cursor, reverse),)

    def entries(self, column: list[Any]) -> list[tuple[Any, Any]]:
        return list(map(self._decode_key, column))

    def fill(self, local: Local, columns: list[list[Any]]) -> None:
        facts, keys, payloads, deadlines = columns
        rows = list(zip(keys, padded(payloads), padded(deadlines), strict=False))
        for key, payload, deadline in reversed(rows):
            _put_key(local, key, payload, deadline)
        if facts:
            _advance_sequence(local, facts[2])

    async def run(self, script: Script, *arguments: Any, wait: Wait = USUAL_WAIT) -> Any:
        send, keys = self.transport.run, self.keys
        try:
            try:
                return await send(script, keys, self._settings, *arguments, wait=wait)
            except ResponseError as error:
                if not str(error).startswith("ZSET_BACKLOG"):
                    raise
            if script.is_read:  # which must work for a read-only user, and while writes are paused
                with suppress(ResponseError, exceptions.TimeoutError):
                    await self._purge(_PURGE_WAIT)
            else:
                await self._purge(USUAL_WAIT)
            return await send(script, keys, self._settings_for_any_backlog, *arguments, wait=wait)
        except ResponseError as error:
            await self.explain(error)

    async def _purge(self, wait: Wait) -> None:
        """Removes expired members in steps, between which the server answers others."""
        purge = _REMOVE, self.keys, self._settings, b"purge"
        while await self.transport.run(*purge, wait=wait) > CHUNK:
            pass

    # Reads

    async def _look_up(
        self, members: list[bytes], payloads: bool = False, deadlines: bool = False
    ) -> list[list[Any]]:
        words = int(payloads), int(deadlines), *members
        return _unpack_columns(await self.run(_LOOKUP, *words, wait=patience(len(members))))

    async def size(self) -> int:
        return int((await self._look_up([]))[0][1])

    async def score(self, member: bytes) -> Any:
        return _decode_score(self.empty, (await self._look_up([member]))[1][0])

    async def scores(self, members: list[bytes]) -> list[Any]:
        return [_decode_score(self.empty, head) for head in (await self._look_up(members))[1]]

    async def subset(self, members: list[bytes], whole: bool) -> Local:
        facts, heads, payloads, deadlines = await self._look_up(members, whole, whole)
        local, extras = self.empty.copy(), (padded(payloads), padded(deadlines if whole else []))
        for member, head, payload, deadline in zip(members, heads, *extras, strict=False):
            if head is not None:
                _put_key(local, head + member, payload, deadline)
        _advance_sequence(local, facts[2])
        return local

    async def payload(self, member: bytes) -> Any:
        _, (head,), (payload,), _ = await self._look_up([member], payloads=True)
        return None if head is None else self.decode_payload(payload)

    async def time_left(self, member: bytes) -> float | None:
        facts, (head,), _, deadlines = await self._look_up([member], deadlines=True)
        return None if head is None else float(deadlines[0] - facts[0]) if deadlines else math.inf

    # Writes

    def _words(self, rows: Sequence[Row], increments: bool) -> list[bytes]:
        """The writes, as lua/encoded_writes.lua takes them."""
        encode, empty = _encode_increment if increments else _encode_score, self.empty
        words: list[bytes] = []
        for row in rows:
            member, value = _encode_member(empty, row[0]), encode(empty, row[1])
            if len(row) == 2 or row[2] is None:
                words += member, value
            else:
                words += member, value + b"+", _encode_member(self._payload_kind, row[2])
        return words

    async def _write(
        self, call: bytes, rows: Sequence[Row], flags: Flags, ttl: float | None
    ) -> Any:
        request = _WRITE_REQUEST.pack(*flags, ttl is not None, ttl or 0)
        words = self._words(rows, call.startswith(b"incr"))
        return await self.run(_WRITE, call, request, *words, wait=patience(len(rows)))

    async def add(self, row: Row, flags: Flags, ttl: float | None) -> int:
        return int(await self._write(b"add", [row], flags, ttl))

    async def add_many(self, rows: list[Row], flags: Flags, ttl: float | None) -> tuple[int, int]:
        if len(rows) <= HUGE:
            added, updated = await self._write(b"add_many", rows, flags, ttl)
            return added, updated
        await self._write(b"add_many", [], flags, ttl)  # checks the options, and clears any backlog
        request = _WRITE_REQUEST.pack(*flags, ttl is not None, ttl or 0)
        start = len(self.keys), *self.keys, self._settings_for_any_backlog, b"add_many", request
        commands = [
            (
                *(_WRITE.by_digest if i else _WRITE.by_text),
                *start,
                *self._words(rows[i : i + CHUNK], False),
            )
            for i in range(0, len(rows), CHUNK)
        ]
        try:
            counts = await self.transport.transact(commands, patience(len(rows)))
        except ResponseError as error:
            await self.explain(error)
        return sum(added for added, _ in counts), sum(updated for _, updated in counts)

    async def incr(self, row: Row, flags: Flags, ttl: float | None) -> Any:
        reply = await self._write(b"incr", [row], flags, ttl)
        return self._no_sum(reply) if type(reply) is list else _decode_score(self.empty, reply)

    async def incr_many(self, rows: list[Row], ttl: float | None) -> NoSum | None:
        reply = await self._write(b"incr_many", rows, NO_FLAGS, ttl)
        return self._no_sum(reply) if reply else None

    def _no_sum(self, reply: list[Any]) -> NoSum:
        return NoSum(reply[0], _decode_score(self.empty, reply[1]))

    async def setdefault(self, member: Any, score: Any) -> Any:
        reply = await self._write(b"setdefault", [(member, score)], _NX, None)
        return _decode_score(self.empty, reply)

    async def set_payload(self, member: bytes, payload: Any) -> bool:
        """Whether the member is there."""
        if payload is None:
            return bool(await self.run(_REMOVE, b"set_payload", member))
        encoded = _encode_member(self._payload_kind, payload)
        return bool(await self.run(_EDIT, b"set_payload", member, encoded))

    async def set_ttl(self, member: bytes, ttl: float) -> bool:
        """Likewise."""
        return bool(await self.run(_REMOVE, b"set_ttl", member, ttl))

    async def pop(self, member: bytes) -> Any:
        return _decode_score(self.empty, await self.run(_REMOVE, b"pop", member))

    async def discard(self, members: list[bytes]) -> int:
        return int(await self.run(_REMOVE, b"discard", *members, wait=patience(len(members))))

    async def clear(self) -> None:
        await self.run(_REMOVE, b"clear")

    async def expire(self, milliseconds: int) -> bool:
        return bool(await self.run(_REMOVE, b"expire", milliseconds))

    def upload_commands(self, source: Local, drafts: Sequence[bytes]) -> Iterator[Command]:
        head_size = self._head_size
        records: Iterator[Any] = takewhile(bool, (_read_key(source, rank) for rank in count()))
        facts = [b"options", stored_options(source).encode()]
        if source.ties == "arrival":
            facts += b"sequence", _next_sequence(source)
        while chunk := list(islice(records, CHUNK)):
            fields, order, deadlines = facts, list[bytes](), list[Any]()
            for key, payload, deadline in chunk:
                member = key[head_size:]
                fields += b"m" + member, key[:head_size]
                if payload is not None:
                    fields += b"p" + member, payload
                order += b"0", key
                deadlines += deadline, member
            facts = []
            yield b"HSET", drafts[0], *fields
            for draft, words in zip(drafts[1:], (order, deadlines), strict=False):
                yield b"ZADD", draft, *words
