"""A whole leaderboard from Python: a ZSet beside the same thing built from dicts and SortedLists.

usage: N=10000 python board.py time
       N=10000 python board.py memory zset|sortedlist
"""

import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from laps import CALLS, SIZE, Laps, report, rng
from sorted_board import Score, SortedBoard
from zset import ZSet

TTL = 3600
Row = tuple[str, Score, str]


def new_zset() -> Any:
    board = ZSet(scores=(int, float, int), descending=(True, False, True), payloads=str, ttl=TTL)
    board.standings(1, dense=True)  # so that it keeps totals from the start, as the peer does
    return board


BOARDS: dict[str, Callable[[], Any]] = {"zset": new_zset, "sortedlist": partial(SortedBoard, TTL)}


def random_row(number: int) -> Row:
    """A member of 14 bytes and a payload of 16."""
    score = int(rng.random() * 100_000), int(rng.random() * 4000) / 4, int(rng.random() * 10)
    return f"player:{number:07}", score, f"Name {int(rng.random() * 1e11):011}"


class Inputs:
    def __init__(self) -> None:
        self.added = [random_row(number) for number in rng.sample(range(SIZE), SIZE)]
        self.asked = [member for member, _, _ in rng.sample(self.added, CALLS)]
        self.ranks = rng.sample(range(SIZE), CALLS // 4)
        self.bounds = [self.added[rank][1] for rank in self.ranks]
        self.raised = [(member, rng.randint(1, 10)) for member in rng.sample(self.asked, CALLS)]
        self.rescored = [(member, *random_row(0)[1:]) for member in rng.sample(self.asked, CALLS)]


def run(new_board: Callable[[], Any], given: Inputs) -> Laps:
    """The checksums leave out members, since the two boards break ties in opposite orders."""
    board, total = new_board(), 0
    for member, score, payload in given.added:
        board.add(member, score, payload=payload)
    yield "insert", SIZE, 0
    for member in given.asked:
        total += board[member][0]
    yield "score", CALLS, total
    for member in given.asked:
        total += board.rank(member, dense=True)
    yield "rank", CALLS, total
    for rank in given.ranks:
        total += board.standings(10, offset=rank, dense=True, with_payloads=True)[-1][0]
    yield "page10", len(given.ranks), total
    for bound in given.bounds:
        total += board.range_by_score(max=bound, limit=10, with_payloads=True)[-1][1][0]
    yield "range10", len(given.bounds), total
    for _, score in board.items():
        total += score[0]
    yield "iterate", SIZE, total
    for member, by in given.raised:
        board.incr(member, by)
    yield "incr", CALLS, board[member][0]
    for member, score, payload in given.rescored:
        board.add(member, score, payload=payload)
    yield "update", CALLS, 0
    for member in given.asked[: CALLS // 2]:
        del board[member]
    yield "remove", CALLS // 2, 0
    for _ in range(CALLS // 2):
        total += board.pop_min()[1][0]
    yield "pop", CALLS // 2, total


def resident_bytes() -> int:
    rollup = Path("/proc/self/smaps_rollup").read_text()
    return 1024 * int(re.findall(r"Anonymous:\s+(\d+)", rollup)[0])


def bytes_a_member(new_board: Callable[[], Any]) -> float:
    """Each row is made as it is added, so the objects that a board keeps count as its own."""
    before = resident_bytes()
    boards = [new_board() for _ in range(max(1, 200_000 // SIZE))]
    for board in boards:
        for member, score, payload in map(random_row, range(SIZE)):
            board.add(member, score, payload=payload)
    return (resident_bytes() - before) / (SIZE * len(boards))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["time"]:
            given = Inputs()
            runs = {name: partial(run, new_board, given) for name, new_board in BOARDS.items()}
            report(runs, rounds=max(1, 100_000 // SIZE))
        case ["memory", name] if name in BOARDS:
            print(f"memory\t{bytes_a_member(BOARDS[name])}")
        case _:
            sys.exit(__doc__)
