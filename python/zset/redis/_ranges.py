"""Ranges by score, by member and by rank, and the set's two ends."""

from __future__ import annotations

from typing import Any, TypeVar, cast

from .._scalars import plain
from .._zset import ZSet
from ._base import Calls, checked
from ._store import ALL, Query, clamp

_T = TypeVar("_T")


def _lex_reply(reply: _T | None) -> _T:
    """No reply means a lex range over unequal scores, for which ZSet raises the error."""
    return cast(_T, ZSet({"a": 0, "b": 1}).count_by_lex() if reply is None else reply)


class RangeCalls(Calls):
    async def _sum(self, query: Query, down: bool) -> Any:
        return self._store.local(await self._store.read(query, down)).sum_by_rank()

    # By score

    @checked
    async def range_by_score(
        self,
        min: Any = None,
        max: Any = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: int = 0,
        limit: int | None = None,
        with_payloads: bool = False,
    ) -> list[Any]:
        low, high = self._store.score_cuts(min, max, exclude_min, exclude_max)
        window = self._down(reverse), clamp(offset), clamp(limit)
        return await self._store.range_by_score(low, high, *window, with_payloads)

    @checked
    async def pop_by_score(
        self,
        min: Any = None,
        max: Any = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        limit: int | None = None,
        with_payloads: bool = False,
    ) -> list[Any]:
        query: Query = (b"all",)
        if min is not None or max is not None:
            query = b"scores", *self._store.score_cuts(min, max, exclude_min, exclude_max)
        return await self._store.pop_range(
            query, self._down(reverse), 0, clamp(limit), with_payloads
        )

    @checked
    async def count_by_score(
        self,
        min: Any = None,
        max: Any = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        cuts = self._store.score_cuts(min, max, exclude_min, exclude_max)
        return await self._store.count_by_score(*cuts)

    @checked
    async def remove_by_score(
        self,
        min: Any = None,
        max: Any = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        cuts = self._store.score_cuts(min, max, exclude_min, exclude_max)
        return await self._store.remove_by_score(*cuts)

    @checked
    async def sum_by_score(
        self,
        min: Any = None,
        max: Any = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> Any:
        """The sum of the scores from min to max, field by field. It reads those entries."""
        cuts = self._store.score_cuts(min, max, exclude_min, exclude_max)
        return await self._sum((b"scores", *cuts), True)

    # By member

    def _lex_cuts(
        self, min: Any, max: Any, prefix: Any, exclude_min: bool, exclude_max: bool
    ) -> tuple[bytes, bytes]:
        encode = self._store.encode_member
        if prefix is not None:
            stem = encode(prefix).rstrip(b"\xff")
            past = b"(%s%c" % (stem[:-1], stem[-1] + 1) if stem else b"+"
            return b"(" + encode(prefix), past
        return (
            b"-" if min is None else (b"[" if exclude_min else b"(") + encode(min),
            b"+" if max is None else (b"(" if exclude_max else b"[") + encode(max),
        )

    @checked
    async def range_by_lex(
        self,
        min: Any = None,
        max: Any = None,
        *,
        prefix: Any = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: int = 0,
        limit: int | None = None,
        with_payloads: bool = False,
    ) -> list[Any]:
        low, high = self._lex_cuts(min, max, prefix, exclude_min, exclude_max)
        window = self._down(reverse), clamp(offset), clamp(limit), with_payloads
        return _lex_reply(await self._store.range_by_lex(low, high, *window))

    @checked
    async def count_by_lex(
        self,
        min: Any = None,
        max: Any = None,
        *,
        prefix: Any = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        cuts = self._lex_cuts(min, max, prefix, exclude_min, exclude_max)
        return _lex_reply(await self._store.count_by_lex(*cuts))

    @checked
    async def remove_by_lex(
        self,
        min: Any = None,
        max: Any = None,
        *,
        prefix: Any = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int:
        store = self._store
        query = b"members", *self._lex_cuts(min, max, prefix, exclude_min, exclude_max)
        return int(_lex_reply(await store.window(store.scripts.remove_range, 1, query)))

    # By rank

    def _ranks(self, start: Any, stop: Any, reverse: bool) -> tuple[int, int, bool]:
        self._empty.sum_by_rank(start, stop, reverse=reverse)  # which takes the same arguments
        return clamp(plain(start) or 0), clamp(plain(stop)), self._down(plain(reverse))

    async def range_by_rank(
        self, start: int | None = 0, stop: int | None = None, *, reverse: bool = False
    ) -> list[Any]:
        """The entries in a slice of ranks."""
        return await self._store.range_by_rank(*self._ranks(start, stop, reverse))

    async def remove_by_rank(
        self, start: int | None = 0, stop: int | None = None, *, reverse: bool = False
    ) -> int:
        """Removes the entries in a slice of ranks, and returns how many."""
        return await self._store.remove_by_rank(*self._ranks(start, stop, reverse))

    async def sum_by_rank(
        self, start: int | None = 0, stop: int | None = None, *, reverse: bool = False
    ) -> Any:
        """The sum of the scores in a slice of ranks. It reads those entries."""
        first, end, down = self._ranks(start, stop, reverse)
        return await self._sum((b"ranks", first, end), down)

    @checked
    async def trim(
        self, size: int, *, reverse: bool = False, with_payloads: bool = False
    ) -> list[Any]:
        down = self._down(reverse)
        return await self._store.pop_range((b"all",), down, clamp(size), ALL, with_payloads)

    # The ends

    async def _pop_end(self, highest: bool, is_earliest: bool, payloads: bool) -> Any:
        """At the set's last end, the earliest of equal scores is the farthest from that end."""
        if is_earliest and highest != self._descends and self._empty.ties == "arrival":
            rows = await self._store.pop_range((b"last_tie",), highest, 0, 1, payloads)
        else:
            rows = await self._store.pop_end(highest, payloads)
        return rows[0] if rows else self._empty.popitem()  # which raises

    @checked
    async def pop_min(self, *, with_payloads: bool = False) -> Any:
        return await self._pop_end(False, True, with_payloads)

    @checked
    async def pop_max(self, *, with_payloads: bool = False) -> Any:
        return await self._pop_end(True, True, with_payloads)

    async def popitem(self) -> Any:
        """Removes and returns the last entry; KeyError if there is none."""
        return await self._pop_end(not self._descends, False, False)
