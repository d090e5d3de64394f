"""Calls on many members. Each is validated whole, and is one atomic step on the server."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from .._arrays import column, is_column, lookup_column, pairs, split_fields
from .._scalars import plain
from .._zset import ZSet
from ._base import seconds
from ._members import MemberCalls
from ._store import NO_FLAGS, Local, Row


def _listed(items: Any) -> list[Any]:
    """Each row is read twice, which an iterator would not survive."""
    return [
        tuple(row) if type(row) is not tuple and isinstance(row, Iterator) else row
        for row in pairs(items)
    ]


def _as_row(item: Any) -> Row:
    """A valid pair or triple, with None for a payload that is a null."""
    row = tuple(item)
    return row if len(row) == 2 else (row[0], row[1], plain(row[2]))


def _fill_gaps(members: list[bytes | None], results: list[Any]) -> list[Any]:
    """Spreads the results for those members that are not None."""
    if len(results) == len(members):
        return results
    remaining = iter(results)
    return [None if member is None else next(remaining) for member in members]


class BatchCalls(MemberCalls):
    def _score_column(self, scores: Any, name: str) -> list[Any]:
        """As `column`, but several fields may come in a structured or a 2-D NumPy array."""
        fields = split_fields(scores) if isinstance(self._empty.scores, tuple) else (scores,)
        columns = [column(field, name) for field in fields]
        return list(zip(*columns, strict=True)) if len(columns) > 1 else columns[0]

    async def add_many(
        self,
        items: Any,
        scores: Any = None,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        ttl: Any = None,
    ) -> tuple[int, int]:
        """Adds a mapping, pairs, triples with payloads, or members and their `scores`, as if one by
        one. Returns how many were added and how many updated."""
        if scores is None:
            items = _listed(items)
        else:
            items, scores = lookup_column(items, "members"), self._score_column(scores, "scores")
        self._empty.copy().add_many(items, scores, nx=nx, xx=xx, gt=gt, lt=lt, ttl=ttl)
        rows = map(_as_row, items) if scores is None else zip(items, scores, strict=True)
        flags = plain(nx), plain(xx), plain(gt), plain(lt)
        return await self._store.add_many(list(rows), flags, seconds(ttl))

    async def update(self, items: Any = (), /, **more: Any) -> None:
        """Sets many scores at once, as dict.update does."""
        rows = [*_listed(items), *more.items()]
        self._empty.copy().update(rows)
        await self._store.add_many(list(map(_as_row, rows)), NO_FLAGS, None)

    async def incr_many(self, members: Iterable[Any], by: Any = 1, *, ttl: Any = None) -> None:
        """Makes the increments in order, all of them or none. `by` is one, or one for each member;
        with several fields, a tuple is one."""
        members = lookup_column(members, "members")
        self._empty.copy().incr_many(members, 0, ttl=ttl)
        is_one = not is_column(by)
        is_one |= isinstance(by, tuple) and isinstance(self._empty.scores, tuple)
        by = by if is_one else self._score_column(by, "increments")
        # Each on a member of its own, since a sum from 0 could overflow where the real one won't.
        apart: Local = ZSet(members=int, scores=self._empty.scores)
        apart.incr_many(range(len(members)), by)

        rows = list(zip(members, [by] * len(members) if is_one else by, strict=True))
        if failure := await self._store.incr_many(rows, seconds(ttl)):
            try:
                self._raise_for_sum(failure, rows[failure.at][1])
            except (ValueError, OverflowError) as error:
                raise type(error)(f"{error} (at index {failure.at})") from None

    async def discard_many(self, members: Iterable[Any]) -> int:
        """Removes members, and returns how many were there."""
        members = lookup_column(members, "members")
        self._empty.discard_many(members)
        return await self._store.discard([m for m in map(self._sought, members) if m is not None])

    async def get_many(self, members: Iterable[Any]) -> list[Any]:
        """The score of each member, or None."""
        sought = list(map(self._sought, lookup_column(members, "members")))
        return _fill_gaps(sought, await self._store.scores([m for m in sought if m is not None]))

    async def rank_many(
        self,
        members: Iterable[Any],
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
    ) -> list[int | None]:
        """The rank of each member, or None."""
        members = lookup_column(members, "members")
        self._empty.rank_many(members, reverse=reverse, shared=shared, dense=dense)
        kind, down = rank_kind(plain(shared), plain(dense)), self._down(plain(reverse))
        sought = list(map(self._sought, members))
        ranks = await self._store.ranks([m for m in sought if m is not None], kind, down)
        return _fill_gaps(sought, ranks)

    async def subset(self, members: Iterable[Any]) -> Local:
        """A local ZSet of those members that are present."""
        members = lookup_column(members, "members")
        self._empty.subset(members)
        return await self._store.subset(list(map(self._store.encode_member, members)), whole=True)


def rank_kind(shared: bool, dense: bool) -> bytes:
    """Its name in lua/ranking.lua."""
    return b"shared" if shared else b"dense" if dense else b"ordinal"
