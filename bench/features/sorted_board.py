"""The peer of a ZSet with three fields, payloads, expiry and dense ranks: dicts and SortedLists.

It is written for this one board. Its directions are fixed, it checks no argument, and it has one
ttl, so that the order of writes is the order of deadlines and expiry needs no third SortedList.
"""

import math
from collections import OrderedDict
from collections.abc import Iterator
from time import time

from sortedcontainers import SortedList

Score = tuple[int, float, int]  # points descend, seconds ascend and levels descend
# A score with its descending fields negated, then the member, the payload and the deadline.
Entry = tuple[int, float, int, str, str, float]


class SortedBoard:
    def __init__(self, ttl: float) -> None:
        self.ttl = ttl
        self.entries: OrderedDict[str, Entry] = OrderedDict()  # the earliest deadline first
        self.order = SortedList()
        self.distinct = SortedList()
        self.holders: dict[Score, int] = {}  # how many members have each distinct score
        self.next_due = math.inf  # never later than the earliest deadline

    def _expire(self) -> None:
        now = time()
        while self.entries and (entry := next(iter(self.entries.values())))[5] <= now:
            self.order.remove(entry)
            self._forget(entry)
        self.next_due = entry[5] if self.entries else math.inf

    def _forget(self, entry: Entry) -> None:
        del self.entries[entry[3]]
        key = entry[:3]
        if (holders := self.holders.pop(key)) > 1:
            self.holders[key] = holders - 1
        else:
            self.distinct.remove(key)

    def _put(self, old: Entry | None, entry: Entry) -> None:
        if old:
            self.order.remove(old)
            self._forget(old)
        elif not self.entries:
            self.next_due = entry[5]
        self.entries[entry[3]] = entry
        self.order.add(entry)
        key = entry[:3]
        self.holders[key] = holders = self.holders.get(key, 0) + 1
        if holders == 1:
            self.distinct.add(key)

    def add(self, member: str, score: Score, *, payload: str) -> None:
        if (now := time()) >= self.next_due:
            self._expire()
        points, seconds, level = score
        entry = -points, seconds, -level, member, payload, now + self.ttl
        self._put(self.entries.get(member), entry)

    def incr(self, member: str, by: int) -> None:
        if (now := time()) >= self.next_due:
            self._expire()
        old = self.entries.get(member)
        points, seconds, level, _, payload, _ = old or (0, 0.0, 0, member, "", 0)
        self._put(old, (points - by, seconds, level, member, payload, now + self.ttl))

    def __delitem__(self, member: str) -> None:
        if time() >= self.next_due:
            self._expire()
        entry = self.entries[member]
        self.order.remove(entry)
        self._forget(entry)

    def pop_min(self) -> tuple[str, Score]:
        if time() >= self.next_due:
            self._expire()
        entry = self.order.pop()
        self._forget(entry)
        return entry[3], (-entry[0], entry[1], -entry[2])

    def __getitem__(self, member: str) -> Score:
        if time() >= self.next_due:
            self._expire()
        entry = self.entries[member]
        return -entry[0], entry[1], -entry[2]

    def rank(self, member: str, *, dense: bool) -> int:
        if time() >= self.next_due:
            self._expire()
        entry = self.entries[member]
        return self.distinct.bisect_left(entry[:3]) if dense else self.order.bisect_left(entry)

    def standings(
        self, limit: int, *, offset: int, dense: bool, with_payloads: bool
    ) -> list[tuple[int, str, Score, str]]:
        """Always dense and with payloads: the flags only make the call the same as ZSet's."""
        if time() >= self.next_due:
            self._expire()
        page, rows, last = self.order[offset : offset + limit], [], None
        rank = self.distinct.bisect_left(page[0][:3]) - 1 if page else 0
        for points, seconds, level, member, payload, _ in page:
            score = -points, seconds, -level
            if score != last:
                rank, last = rank + 1, score
            rows.append((rank, member, score, payload))
        return rows

    def range_by_score(
        self, *, max: Score, limit: int, with_payloads: bool
    ) -> list[tuple[str, Score, str]]:
        if time() >= self.next_due:
            self._expire()
        first = self.order.bisect_left((-max[0], max[1], -max[2]))
        page = self.order[first : first + limit]
        return [(member, (-a, b, -c), payload) for a, b, c, member, payload, _ in page]

    def items(self) -> Iterator[tuple[str, Score]]:
        if time() >= self.next_due:
            self._expire()
        return ((member, (-a, b, -c)) for a, b, c, member, _, _ in self.order)
