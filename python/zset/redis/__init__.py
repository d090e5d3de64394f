"""RedisZSet: ZSet's calls on a key in Redis, Valkey or Redis Cluster. Needs the `redis` extra.

A call is first made on an empty local set, which raises whatever ZSet would, and then goes to the
server as one command or one script.
"""

from __future__ import annotations

import math
import os
import secrets
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal

from .. import Outcome, ZSet
from .._arrays import lookup_column, rows
from .._scalars import plain
from .._times import duration
from .._zset import _cursor_entry
from ._codec import Member, clamp, score_bounds
from ._geo import Search
from ._key import LEX, POP, RANGES
from ._mapping import RedisMapping, checked, require_redis_options

__all__ = ["RedisZSet"]

_Unit = Literal["m", "km", "mi", "ft"]

_MAX_EXPIRY = 9e15  # seconds: Redis keeps the deadline as 63 bits of milliseconds


def _lex_reply(reply: Any) -> Any:
    """No reply means a lex range over unequal scores, for which ZSet raises the error."""
    return ZSet({"a": 0, "b": 1}).count_by_lex() if reply is None else reply


class RedisZSet(RedisMapping[Member]):
    """A sorted set that lives at `key`, with ZSet's answers and errors. Each call is atomic.

    RedisZSet(client, key, *, members=str, descending=False) takes a redis-py client. A write is
    never retried: after a connection error it has happened whole or not at all.
    """

    def upload(self, zset: ZSet[Member, float]) -> None:
        """Replaces the key's entries with those of `zset`, atomically, and keeps its expiry."""
        if not isinstance(zset, ZSet):
            raise TypeError(f"upload takes a ZSet, not {type(zset).__name__}")
        zset = ZSet.copy(zset)  # other threads may go on writing to it
        require_redis_options(zset)
        if zset.members is not self.members:
            raise TypeError(f"upload takes a ZSet with members={self.members.__name__}")
        entries = zset.items()
        self._key.replace(len(entries), ((score, self._codec.encode(m)) for m, score in entries))

    def download(self) -> ZSet[Member, float]:
        """A ZSet of the entries at one instant, whatever others are writing. One command."""
        return self._local(self.items()[:])

    def expire(self, seconds: float | timedelta) -> bool:
        """Has the set deleted that long from now. False if it is empty, and so has no key."""
        seconds = duration("seconds", seconds)
        if not 0 <= seconds <= _MAX_EXPIRY:
            raise ValueError(f"seconds must be from 0 to {_MAX_EXPIRY:g}, not {seconds}")
        return bool(self._key.write("PEXPIRE", math.ceil(seconds * 1000)))

    def copy(self) -> ZSet[Member, float]:
        """The same as `download`: a copy is local."""
        return self.download()

    def __copy__(self) -> ZSet[Member, float]:
        return self.copy()

    def __deepcopy__(self, memo: object) -> ZSet[Member, float]:
        return self.copy()

    def subset(self, members: Iterable[Member]) -> ZSet[Member, float]:
        """A local ZSet of those members that are present."""
        members = lookup_column(members, "members")
        self._empty.subset(members)
        members = list(map(plain, members))
        scores = self._key.read("ZMSCORE", *map(self._codec.encode, members)) if members else ()
        found = zip(members, scores, strict=True)
        return self._local([(member, float(score)) for member, score in found if score is not None])

    def serialize(self) -> bytes:
        """A snapshot of what `download` returns."""
        return self.download().serialize()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes that snapshot to a file."""
        self.download().save(path)

    # Ranks

    @checked
    def rank(self, member: Member, *, reverse: bool = False, shared: bool = False) -> int | None:
        down, sought = self._down(reverse), self._codec.encode(member)
        if shared:
            rank: int | None = self._key.read_script(RANGES, b"shared_rank", int(down), sought)
        else:
            rank = self._key.read("ZREVRANK" if down else "ZRANK", sought)
        return rank

    @checked
    def standings(
        self, limit: int | None, *, offset: int = 0, reverse: bool = False, shared: bool = False
    ) -> list[tuple[int, Member, float]]:
        if shared:
            return self._rows(self._range("standings", ("all",), reverse, offset, limit), shared)
        first = clamp(offset)
        entries = self.items(reverse=reverse)[first : first + clamp(limit)]
        return [(rank, member, score) for rank, (member, score) in enumerate(entries, first)]

    @checked
    def around(
        self, member: Member, each_side: int, *, reverse: bool = False, shared: bool = False
    ) -> list[tuple[int, Member, float]]:
        query = "around", self._codec.encode(member), clamp(each_side)
        return self._rows(self._range("standings", query, reverse), shared)

    @checked
    def page(
        self, limit: int, *, after: str | None = None, reverse: bool = False
    ) -> tuple[list[tuple[Member, float]], str | None]:
        query = ("after", *_cursor_entry(self._empty, after, reverse)) if after else ("all",)
        with_next = self._codec.entries(self._range("read", query, reverse, 0, clamp(limit) + 1))
        return self._local(with_next).page(limit, reverse=reverse)

    @checked
    def sample(
        self, count: int, *, replace: bool = False, seed: int | None = None
    ) -> list[tuple[Member, float]]:
        """Entries drawn uniformly. With a `seed` it downloads the set, to draw what ZSet would."""
        if seed is None:
            words = secrets.token_hex(16), clamp(count), int(bool(replace))
            if drawn := self._key.read_script(RANGES, b"sample", *words):
                return self._codec.entries(drawn)
        return self.download().sample(count, replace=replace, seed=seed)

    @checked
    def trim(self, size: int, *, reverse: bool = False) -> list[tuple[Member, float]]:
        return self._pop(b"ZREVRANGE" if self._down(reverse) else b"ZRANGE", clamp(size), -1)

    def pop_min(self) -> tuple[Member, float]:
        """Removes and returns the entry with the lowest score; KeyError if there is none."""
        return (self._pop(b"ZRANGE", b"0", b"0") or [self._empty.pop_min()])[0]

    def pop_max(self) -> tuple[Member, float]:
        """Removes and returns the entry with the highest score; KeyError if there is none."""
        return (self._pop(b"ZREVRANGE", b"0", b"0") or [self._empty.pop_max()])[0]

    def popitem(self) -> tuple[Member, float]:
        """Removes and returns the last entry; KeyError if there is none."""
        return self.pop_min() if self.descending else self.pop_max()

    # Ranges

    @checked
    def range_by_score(
        self,
        min: float | None = None,
        max: float | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[tuple[Member, float]]:
        low, high = score_bounds(min, max, exclude_min, exclude_max)
        if offset:  # Redis 7.0 would walk past it member by member
            return self._codec.entries(
                self._range("read", ("scores", low, high), reverse, offset, limit)
            )
        query = self._by_score(low, high, reverse, limit)
        return self._codec.entries(self._key.read(*query, b"WITHSCORES"))

    @checked
    def pop_by_score(
        self,
        min: float | None = None,
        max: float | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        limit: int | None = None,
    ) -> list[tuple[Member, float]]:
        low, high = score_bounds(min, max, exclude_min, exclude_max)
        return self._pop(*self._by_score(low, high, reverse, limit))

    @checked
    def count_by_score(
        self,
        min: float | None = None,
        max: float | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        return int(self._key.read("ZCOUNT", *score_bounds(min, max, exclude_min, exclude_max)))

    @checked
    def remove_by_score(
        self,
        min: float | None = None,
        max: float | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        bounds = score_bounds(min, max, exclude_min, exclude_max)
        return int(self._key.write("ZREMRANGEBYSCORE", *bounds))

    @checked
    def range_by_lex(
        self,
        min: Member | None = None,
        max: Member | None = None,
        *,
        prefix: Member | None = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[tuple[Member, float]]:
        bounds = self._codec.lex_bounds(min, max, exclude_min, exclude_max, prefix)
        window = self._window(reverse, offset, limit)
        return self._codec.ties(_lex_reply(self._key.read_script(LEX, b"read", *bounds, *window)))

    @checked
    def count_by_lex(
        self,
        min: Member | None = None,
        max: Member | None = None,
        *,
        prefix: Member | None = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        bounds = self._codec.lex_bounds(min, max, exclude_min, exclude_max, prefix)
        return int(_lex_reply(self._key.read_script(LEX, b"ZLEXCOUNT", *bounds)))

    @checked
    def remove_by_lex(
        self,
        min: Member | None = None,
        max: Member | None = None,
        *,
        prefix: Member | None = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        bounds = self._codec.lex_bounds(min, max, exclude_min, exclude_max, prefix)
        return int(_lex_reply(self._key.write_script(LEX, b"ZREMRANGEBYLEX", *bounds)))

    # GEO

    def geo_add(
        self, member: Member, *, lon: float, lat: float, nx: bool = False, xx: bool = False
    ) -> Outcome:
        """Adds a place, or moves it."""
        place = self._empty.copy()
        place.geo_add(member, lon=lon, lat=lat)
        return self.add(member, place[member], nx=nx, xx=xx)

    def geo_position(self, member: Member) -> tuple[float, float] | None:
        """A place's longitude and latitude, or None."""
        return self._places(member).geo_position(member)

    def geo_hash(self, member: Member) -> str | None:
        """A place's geohash of 11 characters, or None."""
        return self._places(member).geo_hash(member)

    def geo_distance(self, a: Member, b: Member, *, unit: _Unit = "m") -> float | None:
        """The distance between two places, or None if either is absent."""
        return self._places(a, b).geo_distance(a, b, unit=unit)

    def geo_search(
        self,
        *,
        lon: float | None = None,
        lat: float | None = None,
        member: Member | None = None,
        radius: float | None = None,
        width: float | None = None,
        height: float | None = None,
        polygon: Iterable[tuple[float, float]] | None = None,
        unit: _Unit = "m",
        limit: int | None = None,
        reverse: bool = False,
    ) -> list[tuple[Member, float]]:
        """The places in a shape and their distances, nearest first, exactly as ZSet finds them."""
        if polygon is not None:  # it is read more than once, which an iterator would not survive
            corners = rows(polygon, "polygon")
            polygon = [tuple(pair) if isinstance(pair, Iterator) else pair for pair in corners]
        query: dict[str, Any] = {"lon": lon, "lat": lat, "member": member, "unit": unit}
        query |= {"limit": limit, "reverse": reverse}
        query |= {"radius": radius, "width": width, "height": height, "polygon": polygon}
        while True:
            centre = self._empty if member is None else self._places(member)
            if (hits := Search(self, centre, query).hits()) is not None:
                return hits

    def _places(self, *members: Member) -> ZSet[Member, float]:
        for member in members:
            self._empty.rank(member)  # raises without the index that subset would add
        return self.subset(list(members))

    def _range(
        self,
        action: str,
        query: tuple[object, ...],
        reverse: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> Any:
        """Has the script turn a query into ranks, and act on them."""
        window = self._window(reverse, offset, limit)
        return self._key.read_script(RANGES, b"range", action, *window, *query)

    def _by_score(self, low: str, high: str, reverse: bool, limit: int | None) -> tuple[Any, ...]:
        if self._down(reverse):
            return "ZREVRANGEBYSCORE", high, low, b"LIMIT", 0, clamp(limit)
        return "ZRANGEBYSCORE", low, high, b"LIMIT", 0, clamp(limit)

    def _pop(self, *query: object) -> list[tuple[Member, float]]:
        """Removes the entries that a command reads, or none if one of them does not decode."""
        return self._codec.entries(self._key.write_script(POP, self.members.__name__, *query))

    def _window(self, reverse: bool, offset: int, limit: int | None) -> tuple[int, int, int]:
        return int(self._down(reverse)), clamp(offset), clamp(limit)

    def _rows(self, reply: Any, shared: bool) -> list[tuple[int, Member, float]]:
        first, shared_rank, entries = reply
        standings: list[tuple[int, Member, float]] = []
        for rank, (member, score) in enumerate(self._codec.entries(entries), first):
            if standings and score != standings[-1][2]:
                shared_rank = rank
            standings.append((shared_rank if shared else rank, member, score))
        return standings

    if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

        def __getattr__(self, name: str) -> Any:
            is_local = not name.startswith("_") and hasattr(ZSet, name)
            hint = ": only a local ZSet has it, such as download() returns" if is_local else ""
            raise AttributeError(f"RedisZSet has no {name!r}{hint}")
