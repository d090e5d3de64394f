"""RedisZSet's keys, values and items: live views that index, slice and delete by rank."""

from __future__ import annotations

import math
import operator
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, ValuesView
from typing import Any, SupportsIndex, TypeVar, overload

from .._protocols import count, index
from .._scalars import search_key
from ._store import ALL, Store, clamp
from ._transport import finish

_Item = TypeVar("_Item")
_Member = TypeVar("_Member")
_Score = TypeVar("_Score")


def _forward(down: bool, ranks: slice) -> tuple[int, int, bool, int]:
    """A slice as a start, a stop, a direction and a positive step."""
    ranks.indices(0)  # raises for a step of 0, and for what is no integer
    step = 1 if ranks.step is None else clamp(ranks.step)
    start, stop = (None if rank is None else clamp(rank) for rank in (ranks.start, ranks.stop))
    if step < 0:
        start, stop = (None if rank is None else ~rank for rank in (start, stop))
        down, step = not down, -step
    return start or 0, ALL if stop is None else stop, down, step


class _View(Sequence[_Item]):
    """Iterating reads the whole set at one instant, and sees no later write."""

    def __init__(self, board: Mapping[Any, Any], store: Store, reverse: bool, down: bool) -> None:
        self._mapping, self._store, self._reverse = board, store, reverse
        self._down = down  # whether ranks count from the highest score

    # Sequence's own would make a round trip for each rank.
    index, count = index, count

    def __len__(self) -> int:
        return len(self._mapping)

    @overload
    def __getitem__(self, ranks: SupportsIndex) -> _Item: ...
    @overload
    def __getitem__(self, ranks: slice) -> list[_Item]: ...
    def __getitem__(self, ranks: SupportsIndex | slice) -> _Item | list[_Item]:
        if isinstance(ranks, slice):
            start, stop, down, step = _forward(self._down, ranks)
            return self._read(start, stop, down)[::step]
        rank = clamp(operator.index(ranks))
        if found := self._read(rank, rank + 1 or ALL, self._down):
            return found[0]  # type: ignore[no-any-return]
        raise IndexError("rank out of range")

    def __delitem__(self, ranks: SupportsIndex | slice) -> None:
        if isinstance(ranks, slice):
            finish(self._store.remove_by_rank(*_forward(self._down, ranks)))
            return
        rank = clamp(operator.index(ranks))
        if not finish(self._store.remove_by_rank(rank, rank + 1 or ALL, self._down)):
            raise IndexError("rank out of range")

    def __iter__(self) -> Iterator[_Item]:
        return iter(self[:])

    def __reversed__(self) -> Iterator[_Item]:
        return iter(self[::-1])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """ZSet's array. NumPy's own guess would drop trailing NULs, and round integer fields."""
        view = getattr(finish(self._store.download(whole=False)), type(self).__name__.lower())
        return view(reverse=self._reverse).__array__(dtype, copy)

    def _read(self, start: int, stop: int, down: bool) -> list[Any]:
        return finish(self._store.range_by_rank(start, stop, down))


class Keys(_View[_Member], KeysView[_Member]):
    def __contains__(self, member: object) -> bool:
        return member in self._mapping

    def _read(self, start: int, stop: int, down: bool) -> list[Any]:
        return finish(self._store.members_by_rank(start, stop, down))


class Values(_View[_Score], ValuesView[_Score]):
    def __contains__(self, score: object) -> bool:
        store = self._store
        if isinstance(store.empty.scores, tuple):
            is_exact = type(score) is tuple and {int, float}.issuperset(map(type, score))
            key: Any = score if is_exact else None
        elif (key := search_key(score)) is not None and math.isnan(key):
            return False
        try:
            cut = None if key is None else store.cut(key, False)
        except (ValueError, OverflowError):  # a tuple that is no bound
            cut = None
        if cut is None:
            return score in self[:]
        _, beside = store.rows(finish(store.read((b"beside", cut))), False)
        return any(candidate == score for _, candidate in beside)

    def _read(self, start: int, stop: int, down: bool) -> list[Any]:
        return [score for _, score in super()._read(start, stop, down)]


class Items(_View[tuple[_Member, _Score]], ItemsView[_Member, _Score]):
    def __contains__(self, entry: object) -> bool:
        if not isinstance(entry, tuple) or len(entry) != 2:
            return False
        score = self._mapping.get(entry[0])
        return score is not None and bool(score == entry[1])
