"""RedisZSet's keys, values and items: live views that index, slice and delete by rank."""

from __future__ import annotations

import math
import operator
from collections.abc import ItemsView, Iterator, KeysView, Sequence, ValuesView
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, overload

from .._protocols import count, index
from .._scalars import search_key
from ._codec import Member, clamp, score_bounds
from ._key import RANGES

if TYPE_CHECKING:
    from ._mapping import RedisMapping

_Item = TypeVar("_Item")


def _inclusive(down: bool, ranks: slice) -> tuple[bool, int, int, int]:
    """A slice as Redis takes it: a direction, the first and the last rank, and a positive step."""
    ranks.indices(0)  # raises for a step of 0, and for what is no integer
    start, stop, step = ranks.start, ranks.stop, 1 if ranks.step is None else clamp(ranks.step)
    start, stop = (None if rank is None else clamp(rank) for rank in (start, stop))
    if step < 0:
        start, stop = (None if rank is None else ~rank for rank in (start, stop))
        down, step = not down, -step
    if stop == 0:
        return down, 1, 0, step
    return down, start or 0, (stop or 0) - 1, step


class _View(Sequence[_Item]):
    """Iterating reads the whole set in one command, and sees no later write."""

    def __init__(self, board: RedisMapping[Any], down: bool) -> None:
        self._mapping = board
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
            down, first, last, step = _inclusive(self._down, ranks)
            return self._read("ZREVRANGE" if down else "ZRANGE", first, last)[::step]
        rank = clamp(operator.index(ranks))
        if found := self[rank : rank + 1 or None]:
            return found[0]
        raise IndexError("rank out of range")

    def __delitem__(self, ranks: SupportsIndex | slice) -> None:
        if not isinstance(ranks, slice):
            rank = clamp(operator.index(ranks))
            if not self._remove(self._down, rank, rank):
                raise IndexError("rank out of range")
            return
        down, first, last, step = _inclusive(self._down, ranks)
        if step == 1:
            self._remove(down, first, last)
        else:
            self._mapping._key.write_script(RANGES, b"remove_every", int(down), first, last, step)

    def __iter__(self) -> Iterator[_Item]:
        return iter(self[:])

    def __reversed__(self) -> Iterator[_Item]:
        return iter(self[::-1])

    def _remove(self, down: bool, first: int, last: int) -> int:
        ranks = (~last, ~first) if down else (first, last)
        return int(self._mapping._key.write("ZREMRANGEBYRANK", *ranks))

    def _read(self, command: str, first: int, last: int) -> list[Any]:
        board = self._mapping
        return board._codec.entries(board._key.read(command, first, last, "WITHSCORES"))


class Keys(_View[Member], KeysView[Member]):
    def __contains__(self, member: object) -> bool:
        return member in self._mapping

    def _read(self, command: str, first: int, last: int) -> list[Member]:
        board = self._mapping
        return list(map(board._codec.decode, board._key.read(command, first, last)))


class Values(_View[float], ValuesView[float]):
    def __contains__(self, score: object) -> bool:
        if (key := search_key(score)) is None:
            return score in self[:]
        if math.isnan(key):
            return False
        bounds = score_bounds(key, key, False, False)
        beside = self._mapping._key.read_script(RANGES, b"scores_beside", *bounds)
        return any(float(candidate) == score for candidate in beside)

    def _read(self, command: str, first: int, last: int) -> list[float]:
        return [score for _, score in super()._read(command, first, last)]


class Items(_View[tuple[Member, float]], ItemsView[Member, float]):
    def __contains__(self, entry: object) -> bool:
        if not isinstance(entry, tuple) or len(entry) != 2:
            return False
        score = self._mapping.get(entry[0])
        return score is not None and bool(score == entry[1])
