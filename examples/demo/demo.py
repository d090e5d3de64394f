"""A million-player leaderboard or, given a file, its most frequent words."""

import re
import sys
from time import process_time

from zset import ZSet

PLAYERS = 1_000_000


def print_page(board: ZSet[str, float], first: int, limit: int) -> None:
    for rank, member, score in board.standings(limit, offset=first):
        print(f"{rank + 1:7}. {member} {score:.0f}")


def play(board: ZSet[str, float]) -> None:
    names = [f"player:{number:07}" for number in range(PLAYERS)]
    random = 1
    scores = [(random := random * 48271 % 2147483647) % 10_000_000 for _ in names]

    start = process_time()
    for name, score in zip(names, scores, strict=True):
        board[name] = score
    added = process_time()
    for name in names:
        board.rank(name)
    ranked = process_time()

    print_page(board, 0, 10)
    [(rank, name, _)] = board.around(names[42], 0)
    print(f"{name} is number {rank + 1} of {len(board)}")
    print_page(board, 900_000, 3)
    adds, ranks = 1 / (added - start), 1 / (ranked - added)
    print(f"{adds:.1f} million adds and {ranks:.1f} million ranks a second")


def count_words(counts: ZSet[str, float], path: str) -> None:
    with open(path, encoding="ascii", errors="replace") as file:
        for line in file:
            for word in re.findall("[a-z]+", line.lower()):
                counts.incr(word)
    print_page(counts, 0, 10)


if len(sys.argv) < 2:
    play(ZSet(descending=True))
else:
    count_words(ZSet(descending=True), sys.argv[1])
