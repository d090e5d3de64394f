"""Calls on many members. Each is validated whole, and is one atomic step on the server."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import compress, count
from typing import Any

from .._arrays import column, lookup_column, pairs
from .._scalars import plain, unbox
from ._base import seconds
from ._members import MemberCalls
from ._store import NO_FLAGS, Local, Row

_NEVER_NULL = frozenset([str, bytes, int])


@contextmanager
def naming_index(done: list[Any]) -> Iterator[None]:
    """Adds to an error the index of the item that would have been the next in `done`."""
    try:
        yield
    except (TypeError, ValueError, OverflowError) as error:
        if type(error) in (TypeError, ValueError, OverflowError):
            error.args = (f"{error} (at index {len(done)})",)
        raise


def _listed(items: Any) -> list[Any]:
    """Each row is read twice, which an iterator would not survive."""
    return [
        tuple(row) if type(row) is not tuple and isinstance(row, Iterator) else row
        for row in pairs(items)
    ]


def _is_null(item: Any) -> bool:
    return (value := unbox(item)) is None or (isinstance(value, float) and value != value)


def _has_null(item: Any) -> bool:
    return any(map(_is_null, item)) if type(item) in (tuple, list) else _is_null(item)


def zip_columns(**arguments: Any) -> list[Row]:
    """The rows of a write that comes as columns."""
    columns = {name: column(values, name) for name, values in arguments.items()}
    if len(lengths := set(map(len, columns.values()))) > 1:
        raise ValueError(f"the columns have unequal lengths (at index {min(lengths)})")
    for name, items in columns.items():
        if not _NEVER_NULL.issuperset(map(type, items)):
            for index in compress(count(), map(_has_null, items)):
                raise ValueError(f"{name} has a null or a NaN (at index {index})")
    return list(zip(*columns.values(), strict=True))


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
    def _named(self, members: Any) -> list[bytes | None]:
        """Members, with None for a null. One of another kind is an error, as in a single call."""
        items, encode = lookup_column(members, "members"), self._store.encode_member
        encoded: list[bytes | None] = []
        with naming_index(encoded):
            for item in items:
                is_null = type(item) not in _NEVER_NULL and _is_null(item)
                encoded.append(None if is_null else encode(item))
        return encoded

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
        rows = _listed(items) if scores is None else zip_columns(members=items, scores=scores)
        self._empty.copy().add_many(rows, nx=nx, xx=xx, gt=gt, lt=lt, ttl=ttl)
        flags = plain(nx), plain(xx), plain(gt), plain(lt)
        return await self._store.add_many(list(map(_as_row, rows)), flags, seconds(ttl))

    async def update(self, items: Any = (), /, **more: Any) -> None:
        """Sets many scores at once, as dict.update does."""
        rows = [*_listed(items), *more.items()]
        self._empty.copy().update(rows)
        await self._store.add_many(list(map(_as_row, rows)), NO_FLAGS, None)

    async def incr_many(self, members: Iterable[Any], by: Any = 1, *, ttl: Any = None) -> None:
        """Makes the increments in order, all of them or none. `by` is one, or one for each member;
        with several fields, a tuple is one."""
        members, scratch = column(members, "members"), self._empty.copy()
        scratch.add_many((), ttl=ttl)
        has_fields = isinstance(scratch.scores, tuple)
        is_one = not isinstance(by, Iterable) or getattr(by, "ndim", 1) == 0
        if is_one or (has_fields and isinstance(by, tuple)):
            by = [by] * len(members)
        rows: list[Row] = []
        unchecked = zip_columns(members=members, by=by)
        with naming_index(rows):
            for member, increment in unchecked:
                scratch.incr(member, increment, xx=True)
                rows.append((member, increment))
        if failure := await self._store.incr_many(rows, seconds(ttl)):
            with naming_index(rows[: failure.at]):
                self._raise_for_sum(failure, rows[failure.at][1])

    async def discard_many(self, members: Iterable[Any]) -> int:
        """Removes members, and returns how many were there."""
        return await self._store.discard([m for m in self._named(members) if m is not None])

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
        self._empty.standings(0, reverse=reverse, shared=shared, dense=dense)
        kind, down = rank_kind(plain(shared), plain(dense)), self._down(plain(reverse))
        sought = self._named(members)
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
