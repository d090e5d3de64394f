"""The workload from Python, on a plain set and on one with each feature, as in features.c.

usage: N=10000 python features.py
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from laps import CALLS, SIZE, Laps, report, rng
from zset import ZSet


@dataclass
class Feature:
    options: dict[str, Any] = field(default_factory=dict)
    score: Callable[[int], Any] = float
    increment: Callable[[int], Any] = int
    keeps_totals: bool = False


FEATURES = {
    "plain": Feature(),
    "fields": Feature({"scores": (float, int)}, lambda n: (float(n), n % 1000)),
    "ten-values": Feature(
        {"scores": (int, float)}, lambda n: (n // 10**8, float(n)), lambda by: (0, by)
    ),
    "payload": Feature({"payloads": bytes}),
    "expiry": Feature({"ttl": 3600}),
    "cap": Feature({"max_size": SIZE}),
    "totals": Feature(keeps_totals=True),
}

# Every feature's arguments are made from these.
MEMBERS = [f"player:{number:07}" for number in rng.sample(range(SIZE), SIZE)]
NUMBERS = rng.choices(range(10**9), k=SIZE + CALLS)
ASKED = rng.sample(MEMBERS, CALLS)
RANKS = rng.sample(range(SIZE), CALLS // 4)
PAYLOADS = rng.randbytes(16), rng.randbytes(16)


class Inputs:
    def __init__(self, feature: Feature) -> None:
        self.scores = [feature.score(number) for number in NUMBERS[:SIZE]]
        self.new_scores = [feature.score(number) for number in NUMBERS[SIZE:]]
        self.bounds = [feature.score(NUMBERS[rank]) for rank in RANKS]
        self.increments = [feature.increment(1 + i % 10) for i in range(CALLS)]


def add_each(board: Any, members: list[str], scores: list[Any], payload: bytes) -> None:
    if board.payloads:
        for member, score in zip(members, scores, strict=True):
            board.add(member, score, payload=payload)
    else:
        for member, score in zip(members, scores, strict=True):
            board.add(member, score)


def run(feature: Feature, given: Inputs) -> Laps:
    board = ZSet(**feature.options)
    if feature.keeps_totals:
        board.sum_by_rank()
    add_each(board, MEMBERS, given.scores, PAYLOADS[0])
    yield "insert", SIZE, len(board)
    for member in ASKED:
        board[member]
    yield "score", CALLS, 0
    total = 0
    for member in ASKED:
        total += board.rank(member)
    yield "rank", CALLS, total
    for rank in RANKS:
        page = board.items()[rank : rank + 10]
    yield "page10", len(RANKS), hash(page[0][0])
    for bound in given.bounds:
        page = board.range_by_score(bound, math.inf, limit=10)
    yield "range10", len(given.bounds), hash(page[0][0])
    for _member, _score in board.items():
        pass
    yield "iterate", SIZE, 0
    for member, by in zip(ASKED, given.increments, strict=True):
        board.incr(member, by)
    yield "incr", CALLS, 0
    add_each(board, ASKED, given.new_scores, PAYLOADS[1])
    yield "update", CALLS, len(board)
    for member in ASKED[: CALLS // 2]:
        del board[member]
    yield "remove", CALLS // 2, len(board)
    for _ in range(CALLS // 2):
        member, _ = board.pop_min()
    yield "pop", CALLS // 2, hash(member)


if __name__ == "__main__":
    runs = {name: partial(run, feature, Inputs(feature)) for name, feature in FEATURES.items()}
    report(runs, rounds=max(3, 200_000 // SIZE))
