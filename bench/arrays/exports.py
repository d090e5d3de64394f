"""Nanoseconds a member to take columns out of a set of $N, which was filled by single writes.

usage: N=1000000 python exports.py arrays|lists
"""

import os
import random
import statistics
import sys
from collections.abc import Callable, Sized
from time import perf_counter_ns

import numpy
import pyarrow
from zset import ZSet

size = int(os.environ["N"])
rng = random.Random(os.environ.get("SEED", "1"))
board = ZSet()
for number in rng.sample(range(size), size):
    board[f"player:{number:07}"] = rng.random()


def nanoseconds(export: Callable[[], Sized]) -> float:
    start = perf_counter_ns()
    result = export()
    return (perf_counter_ns() - start) / len(result)


EXPORTS = {
    "arrays": (lambda: numpy.asarray(board.values()), lambda: pyarrow.table(board)),
    "lists": (lambda: list(board.values()), lambda: list(board.items())),
}
for name, export in zip(["values", "items"], EXPORTS[sys.argv[1]], strict=True):
    print(f"{name}\t{statistics.median(nanoseconds(export) for _ in range(5))}")
