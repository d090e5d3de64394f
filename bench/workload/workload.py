"""workload.h's operations in Python, on ZSet or on a dict and a SortedList written inline.

usage: N=10000 SHAPE=random python workload.py zset|sortedlist
"""

import math
import os
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter_ns

from sortedcontainers import SortedList
from zset import ZSet

# A generator of operations: each yields its name, its count and a checksum when it is done.
Laps = Iterator[tuple[str, int, float]]


@dataclass
class Inputs:
    added: list[tuple[str, float]]
    asked: list[str]
    ranks: list[int]
    bounds: list[float]
    raised: list[tuple[str, int]]
    rescored: list[tuple[str, float]]
    removed: list[str]


def make_inputs(size: int, shape: str, rng: random.Random) -> Inputs:
    # Each list has str objects of its own, as if they had come in requests.
    def names() -> list[str]:
        return [f"player:{number:07}" for number in rng.sample(range(size), size)]

    def scored(members: list[str]) -> list[tuple[str, float]]:
        distinct = {"random": 10**9, "ties": 1000}[shape]
        return [(member, float(rng.randrange(distinct))) for member in members]

    added, ranks = scored(names()), rng.sample(range(size), size // 4)
    bounds = [added[rank][1] for rank in ranks]
    raised = [(member, rng.randint(1, 10)) for member in names()]
    return Inputs(added, names(), ranks, bounds, raised, scored(names()), names()[: size // 2])


def with_zset(given: Inputs) -> Laps:
    board, size = ZSet(), len(given.added)
    for member, score in given.added:
        board[member] = score
    yield "insert", size, len(board)
    total = 0.0
    for member in given.asked:
        total += board[member]
    yield "score", size, total
    for member in given.asked:
        total += board.rank(member)
    yield "rank", size, total
    for rank in given.ranks:
        total += board.items()[rank : rank + 10][0][1]
    yield "page10", len(given.ranks), total
    for bound in given.bounds:
        total += board.range_by_score(bound, math.inf, limit=10)[0][1]
    yield "range10", len(given.bounds), total
    for _, score in board.items():
        total += score
    yield "iterate", size, total
    for member, by in given.raised:
        board.incr(member, by)
    yield "incr", size, 0
    for member, score in given.rescored:
        board[member] = score
    yield "update", size, 0
    for member in given.removed:
        del board[member]
    yield "remove", len(given.removed), 0
    for _ in range(left := len(board)):
        total += board.pop_min()[1]
    yield "pop", left, total


def with_sorted_list(given: Inputs) -> Laps:
    scores: dict[str, float] = {}
    order, size = SortedList(), len(given.added)

    def set_scores(entries: list[tuple[str, float]]) -> None:
        for member, score in entries:
            old = scores.get(member)
            if old is not None:
                order.remove((old, member))
            scores[member] = score
            order.add((score, member))

    set_scores(given.added)
    yield "insert", size, len(order)
    total = 0.0
    for member in given.asked:
        total += scores[member]
    yield "score", size, total
    for member in given.asked:
        total += order.bisect_left((scores[member], member))
    yield "rank", size, total
    for rank in given.ranks:
        total += order[rank : rank + 10][0][0]
    yield "page10", len(given.ranks), total
    for bound in given.bounds:
        rank = order.bisect_left((bound,))
        total += order[rank : rank + 10][0][0]
    yield "range10", len(given.bounds), total
    for score, _ in order:
        total += score
    yield "iterate", size, total
    for member, by in given.raised:
        score = scores[member]
        order.remove((score, member))
        scores[member] = score = score + by
        order.add((score, member))
    yield "incr", size, 0
    set_scores(given.rescored)
    yield "update", size, 0
    for member in given.removed:
        order.remove((scores.pop(member), member))
    yield "remove", len(given.removed), 0
    for _ in range(left := len(order)):
        score, member = order.pop(0)
        del scores[member]
        total += score
    yield "pop", left, total


def main() -> None:
    run = {"zset": with_zset, "sortedlist": with_sorted_list}[sys.argv[1]]
    size, rng = int(os.environ["N"]), random.Random(os.environ.get("SEED", "1"))
    rounds, checksum = max(1, 200_000 // size), 0.0
    spent: dict[str, float] = {}
    for _ in range(rounds):
        laps = run(make_inputs(size, os.environ["SHAPE"], rng))
        start = perf_counter_ns()
        for name, count, check in laps:
            spent[name] = spent.get(name, 0) + (perf_counter_ns() - start) / count / rounds
            checksum += check
            start = perf_counter_ns()
    for name, figure in {**spent, "checksum": checksum}.items():
        print(f"{name}\t{figure}")


if __name__ == "__main__":
    main()
