"""What leaderboards ask: ranks, standings, pages and samples."""

from __future__ import annotations

import os
from typing import Any

from ._base import Calls, checked
from ._batches import rank_kind
from ._store import LARGE, Query, clamp


class BoardCalls(Calls):
    @checked
    async def rank(
        self, member: Any, *, reverse: bool = False, shared: bool = False, dense: bool = False
    ) -> int | None:
        sought, down = self._store.encode_member(member), self._down(reverse)
        if shared or dense:
            return (await self._store.ranks([sought], rank_kind(shared, dense), down))[0]
        return await self._store.rank(sought, down)

    @checked
    async def standings(
        self,
        limit: int | None,
        *,
        offset: int = 0,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: bool = False,
    ) -> list[Any]:
        down, first, count = self._down(reverse), clamp(offset), clamp(limit)
        if shared or dense or with_payloads:
            kind = rank_kind(shared, dense)
            return await self._standings((b"all",), kind, down, first, count, with_payloads)
        entries = await self._store.range_by_rank(first, first + count, down)
        return [(rank, member, score) for rank, (member, score) in enumerate(entries, first)]

    @checked
    async def around(
        self,
        member: Any,
        each_side: int,
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: bool = False,
    ) -> list[Any]:
        query = b"around", self._store.encode_member(member), clamp(each_side)
        kind, down = rank_kind(shared, dense), self._down(reverse)
        return await self._standings(query, kind, down, 0, clamp(None), with_payloads)

    async def _standings(
        self, query: Query, kind: bytes, down: bool, offset: int, limit: int, payloads: bool
    ) -> list[Any]:
        """The server ranks the first row, and the others follow from their scores."""
        store = self._store
        script = store.scripts.read_range
        reply = await store.window(script, kind, query, down, offset, limit, payloads)
        (first, rank, *_), rows = store.rows(reply, payloads)
        standings: list[Any] = []
        for ordinal, row in enumerate(rows, first):
            if standings and (kind == b"ordinal" or row[1] != standings[-1][2]):
                rank = rank + 1 if kind == b"dense" else ordinal
            standings.append((rank, *row))
        return standings

    @checked
    async def page(
        self,
        limit: int,
        *,
        after: str | None = None,
        before: str | None = None,
        reverse: bool = False,
        with_payloads: bool = False,
    ) -> Any:
        # With one entry more, a local set has all that decides the page and its cursor.
        store, count, reverse = self._store, clamp(limit) + 1, bool(reverse)
        query: Query = (b"all",)
        if after is not None:
            query = b"after", *store.cursor_words(after, reverse)
        elif before is not None:
            query = b"before", count, *store.cursor_words(before, reverse)
        local = store.local(await store.read(query, self._down(reverse), 0, count, with_payloads))
        return local.page(limit, before=before, reverse=reverse, with_payloads=with_payloads)

    @checked
    async def cursor(self, member: Any, *, reverse: bool = False) -> str | None:
        local = await self._store.subset([self._store.encode_member(member)], whole=False)
        return local.cursor(member, reverse=reverse)

    @checked
    async def sample(
        self,
        count: int,
        *,
        replace: bool = False,
        seed: int | None = None,
        weighted: bool = False,
        with_payloads: bool = False,
    ) -> list[Any]:
        """Entries drawn uniformly, or by weight. If weighted or seeded, it reads the whole set."""
        store = self._store
        if seed is None and not weighted and clamp(count) <= LARGE:
            words = os.urandom(6 * clamp(count)), int(bool(replace)), int(bool(with_payloads))
            if drawn := await store.run(store.scripts.sample, *words):
                return store.rows(drawn, with_payloads)[1]
        local = store.local(await store.read((b"all",), True, payloads=with_payloads))
        return local.sample(
            count, replace=replace, seed=seed, weighted=weighted, with_payloads=with_payloads
        )
