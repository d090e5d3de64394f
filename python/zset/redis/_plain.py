"""A set with only `members` and `descending`: an ordinary sorted set, which any client may use."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, repeat
from typing import Any

from redis import ResponseError
from redis.exceptions import NoPermissionError

from .._scalars import plain
from .._zset import (
    _cursor_key,
    _decode_score,
    _encode_bound,
    _encode_increment,
    _encode_member,
    _unpack_columns,
)
from ._scripts import Access, Script
from ._store import (
    ALL,
    CHUNK,
    HUGE,
    LARGE,
    Flags,
    Local,
    NoSum,
    Query,
    Row,
    Scripts,
    Store,
    patience,
)
from ._transport import USUAL_WAIT, Command, Transport, Wait

_ADD = Script("plain_writes", Access.ADD)
_REMOVE = Script("plain_writes", Access.REMOVE)
_POP = Script("plain_pop", Access.REMOVE)
_LEX = Script("plain_lex", Access.READ)

_SIGN = 2**63
_DECIMAL = re.compile(rb"-?[0-9]+")


def _escape(packed: bytes) -> bytes:
    """A zero byte tells the few integers whose bytes spell digits from another client's ids."""
    return packed + b"\0" if _DECIMAL.fullmatch(packed) else packed


def _decode_integer(member: bytes) -> int:
    if len(member) < 8 or member != _escape(member[:8]):
        raise ValueError(f"{member!r} is not a packed integer: use members=str or members=bytes")
    return int.from_bytes(member[:8], "big") - _SIGN


_DECODERS: dict[type, Callable[[bytes], Any]] = {
    str: bytes.decode,
    bytes: bytes,
    int: _decode_integer,
}


def _score(reply: Any) -> float | None:
    """Adding 0 turns -0 into 0."""
    return None if reply is None else float(reply) + 0.0


def _number(value: Any) -> bytes:
    if type(value) is int:
        return b"%d" % value
    return b"%r" % ((value if type(value) is float else float(plain(value))) + 0.0)


def _flag_words(flags: Flags) -> Iterator[bytes]:
    return compress((b"NX", b"XX", b"GT", b"LT"), flags)


def _lower_bound(cut: bytes) -> bytes:
    """What ZCOUNT takes as its lower bound, for the entries past a cut."""
    return cut[1:] if cut[0] == ord("(") else b"(" + cut


def _lower_lex_bound(cut: bytes) -> bytes:
    """Likewise for ZLEXCOUNT."""
    return {b"(": b"[", b"[": b"("}.get(cut[:1], cut[:1]) + cut[1:]


class PlainStore(Store):
    """An entry in a reply is its member and then its score. A cut is ZCOUNT's upper bound."""

    scripts = Scripts("plain")

    def __init__(self, transport: Transport, empty: Local) -> None:
        super().__init__(transport, empty)
        self.keys, self._key = (transport.key,), transport.key
        self._kind = empty.members.__name__.encode()
        self._decode = _DECODERS[empty.members]
        self._has_integers = self._may_be_foreign = empty.members is int
        if self._has_integers:
            self.encode_member = self._encode_integer

    def _encode_integer(self, member: Any) -> bytes:
        return _escape(_encode_member(self.empty, member))

    def cut(self, bound: Any, past: bool) -> bytes:
        key = _encode_bound(self.empty, bound, past)
        return b"inf" if key is None else b"(%r" % _decode_score(self.empty, key)

    def score_cuts(
        self, min: Any, max: Any, exclude_min: bool, exclude_max: bool
    ) -> tuple[bytes, bytes]:
        low = b"(-inf" if min is None else self.cut(min, bool(exclude_min))
        return low, b"inf" if max is None else self.cut(max, not exclude_max)

    def cursor_words(self, cursor: str, reverse: bool) -> Query:
        key = _cursor_key(self.empty, cursor, reverse)
        return _decode_score(self.empty, key), _escape(key[8:]) if self._has_integers else key[8:]

    def entries(self, column: list[Any]) -> list[tuple[Any, Any]]:
        """It also reads RESP3's pairs."""
        words, decode = iter(column), self._decode
        pairs = zip(words, words, strict=True) if column and type(column[0]) is bytes else column
        return [(decode(member), float(score) + 0.0) for member, score in pairs]

    def fill(self, local: Local, columns: list[list[Any]]) -> None:
        local.add_many(self.entries(columns[1])[::-1])

    async def run(self, script: Script, *arguments: Any, wait: Wait = USUAL_WAIT) -> Any:
        try:
            return await self.transport.run(script, self.keys, self._kind, *arguments, wait=wait)
        except ResponseError as error:
            await self.explain(error)

    # Reads

    async def command(self, name: bytes, *arguments: Any, is_read: bool = True) -> Any:
        try:
            return (await self.transport.send([(name, self._key, *arguments)], is_read))[0]
        except ResponseError as error:
            await self.explain(error)

    async def _check_absence(self) -> None:
        """An integer seems absent from a set of decimal ids too, so this looks at a member once."""
        members = await self.command(b"ZRANGE", 0, 0)
        self._may_be_foreign = not list(map(self._decode, members))

    async def size(self) -> int:
        return int(await self.command(b"ZCARD"))

    async def score(self, member: bytes) -> float | None:
        score = await self.command(b"ZSCORE", member)
        if score is None and self._may_be_foreign:
            await self._check_absence()
        return _score(score)

    async def scores(self, members: list[bytes]) -> list[Any]:
        scores = await self.command(b"ZMSCORE", *members) if members else []
        if self._may_be_foreign and None in scores:
            await self._check_absence()
        return [None if score is None else float(score) + 0.0 for score in scores]

    async def subset(self, members: list[bytes], whole: bool) -> Local:
        found, local = zip(members, await self.scores(members), strict=True), self.empty.copy()
        local.add_many([(self._decode(m), score) for m, score in found if score is not None])
        return local

    async def payload(self, member: bytes) -> None:
        return None

    async def time_left(self, member: bytes) -> float | None:
        return None if await self.score(member) is None else math.inf

    async def rank(self, member: bytes, down: bool) -> int | None:
        rank: int | None = await self.command(b"ZREVRANK" if down else b"ZRANK", member)
        if rank is None and self._may_be_foreign:
            await self._check_absence()
        return rank

    async def range_by_rank(self, start: int, stop: int, down: bool) -> list[Any]:
        ranks = (start, stop - 1) if stop else (1, 0)
        name = b"ZREVRANGE" if down else b"ZRANGE"
        return self.entries(await self.command(name, *ranks, b"WITHSCORES"))

    async def members_by_rank(self, start: int, stop: int, down: bool) -> list[Any]:
        ranks = (start, stop - 1) if stop else (1, 0)
        members = await self.command(b"ZREVRANGE" if down else b"ZRANGE", *ranks)
        return list(map(self._decode, members))

    async def range_by_score(
        self, low: bytes, high: bytes, down: bool, offset: int, limit: int, payloads: bool
    ) -> list[Any]:
        if offset:  # Redis 7.0 would walk past it member by member
            return await super().range_by_score(low, high, down, offset, limit, payloads)
        low = _lower_bound(low)
        query = (b"ZREVRANGEBYSCORE", high, low) if down else (b"ZRANGEBYSCORE", low, high)
        return self.entries(await self.command(*query, b"WITHSCORES", b"LIMIT", b"0", limit))

    async def count_by_score(self, low: bytes, high: bytes) -> int:
        return int(await self.command(b"ZCOUNT", _lower_bound(low), high))

    async def range_by_lex(
        self, low: bytes, high: bytes, down: bool, offset: int, limit: int, payloads: bool
    ) -> list[Any] | None:
        if offset or limit > LARGE:
            return await super().range_by_lex(low, high, down, offset, limit, payloads)
        low = _lower_lex_bound(low)
        query = (b"ZREVRANGEBYLEX", high, low) if down else (b"ZRANGEBYLEX", low, high)
        if (reply := await self.run(_LEX, *query, b"LIMIT", b"0", limit)) is None:
            return None
        (score,), members = _unpack_columns(reply)
        return list(zip(map(self._decode, members), repeat(_score(score))))

    async def count_by_lex(self, low: bytes, high: bytes) -> int | None:
        count: int | None = await self.run(_LEX, b"ZLEXCOUNT", _lower_lex_bound(low), high)
        return count

    async def download(self, whole: bool) -> Local:
        try:
            return await super().download(whole)
        except NoPermissionError:  # a user who may only read may run no script
            local = self.empty.copy()
            local.add_many(await self.range_by_rank(0, ALL, False))
            return local

    # Writes

    async def _write(self, script: Script, name: bytes, *arguments: Any) -> Any:
        """One command; for integers, after lua/check_integers.lua."""
        if self._has_integers and len(arguments) <= CHUNK:
            return await self.run(script, b"command", name, *arguments)
        if self._has_integers:
            await self.run(_REMOVE, b"command", b"ZCARD")
        return await self.command(name, *arguments, is_read=False)

    def _words(self, rows: Sequence[Row]) -> list[bytes]:
        """ZADD's arguments."""
        words = [b""] * (2 * len(rows))
        words[::2] = [_number(row[1]) for row in rows]
        words[1::2] = map(self.encode_member, [row[0] for row in rows])
        return words

    def _increment(self, by: Any) -> tuple[bytes, bytes]:
        return b"1" if _encode_increment(self.empty, by)[-1] else b"0", _number(by)

    async def add(self, row: Row, flags: Flags, ttl: float | None) -> int:
        words = *_flag_words(flags), _number(row[1]), self.encode_member(row[0])
        return int(await self.run(_ADD, b"add", *words))

    async def assign(self, member: Any, score: Any) -> None:
        await self._write(_ADD, b"ZADD", _number(score), self.encode_member(member))

    async def add_many(self, rows: list[Row], flags: Flags, ttl: float | None) -> tuple[int, int]:
        options, wait = [*_flag_words(flags), b"CH", b"CH"][:2], patience(len(rows))
        if len(rows) <= HUGE:
            added, updated = await self.run(
                _ADD, b"add_many", *options, *self._words(rows), wait=wait
            )
            return added, updated
        await self.run(_REMOVE, b"command", b"ZCARD")
        size, zadd = (
            (b"ZCARD", self._key),
            (b"ZADD", self._key, b"CH", *options, *self._words(rows)),
        )
        before, changed, after = await self.transport.transact([size, zadd, size], wait)
        return after - before, changed - (after - before)

    async def incr(self, row: Row, flags: Flags, ttl: float | None) -> Any:
        (is_integer, by), member = self._increment(row[1]), self.encode_member(row[0])
        reply = await self.run(_ADD, b"incr", is_integer, *_flag_words(flags), by, member)
        return NoSum(0, float(reply[1])) if type(reply) is list else _score(reply)

    async def incr_many(self, rows: list[Row], ttl: float | None) -> NoSum | None:
        writes = ((*self._increment(by), self.encode_member(member)) for member, by in rows)
        words = chain.from_iterable(writes)
        reply = await self.run(_ADD, b"incr_many", *words, wait=patience(len(rows)))
        return NoSum(reply[0], float(reply[1])) if reply else None

    async def setdefault(self, member: Any, score: Any) -> Any:
        words = _number(score), self.encode_member(member)
        return _score(await self.run(_ADD, b"setdefault", *words))

    async def pop(self, member: bytes) -> Any:
        return _score(await self.run(_REMOVE, b"pop", member))

    async def pop_end(self, highest: bool, payloads: bool) -> list[Any]:
        return self.entries(await self.run(_POP, b"-1" if highest else b"0"))

    async def discard(self, members: list[bytes]) -> int:
        return int(await self._write(_REMOVE, b"ZREM", *members)) if members else 0

    async def remove_by_rank(self, start: int, stop: int, down: bool, step: int = 1) -> int:
        if step > 1:
            return await super().remove_by_rank(start, stop, down, step)
        first, last = (start, stop - 1) if stop else (1, 0)
        ranks = (~last, ~first) if down else (first, last)
        return int(await self._write(_REMOVE, b"ZREMRANGEBYRANK", *ranks))

    async def remove_by_score(self, low: bytes, high: bytes) -> int:
        return int(await self._write(_REMOVE, b"ZREMRANGEBYSCORE", _lower_bound(low), high))

    async def clear(self) -> None:
        await self.run(_REMOVE, b"any_set", b"UNLINK")

    async def expire(self, milliseconds: int) -> bool:
        return bool(await self.run(_REMOVE, b"any_set", b"PEXPIRE", milliseconds))

    def upload_commands(self, source: Local, drafts: Sequence[bytes]) -> Iterator[Command]:
        entries = source.items(reverse=source.descending)
        for first in range(0, len(entries), CHUNK):
            yield b"ZADD", drafts[0], *self._words(entries[first : first + CHUNK])
