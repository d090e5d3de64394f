"""Cliffs in the Python binding, at $N members (1000000).

usage: python binding.py from-zset|from-generator|in-values
"""

import os
import random
import re
import sys
import timeit
from collections.abc import Iterable, Iterator
from pathlib import Path

from zset import ZSet

SIZE = int(os.environ.get("N", "1000000"))
rng = random.Random(os.environ.get("SEED", "1"))


def players(count: int) -> Iterator[tuple[str, float]]:
    return ((f"player:{number:07}", rng.randrange(10**9)) for number in range(count))


def added_singly(count: int) -> ZSet[str, float]:
    """A set that took no temporary memory to build, which would count as a later call's peak."""
    board: ZSet[str, float] = ZSet()
    for member, score in players(count):
        board[member] = score
    return board


def status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def construct(source: ZSet[str, float] | Iterable[tuple[str, float]]) -> dict[str, float]:
    before = status_bytes("VmRSS")
    result = ZSet(source)
    return {"peak": status_bytes("VmHWM") - before, "result": result.memory_usage()}


def time_in_values(count: int) -> float:
    """Nanoseconds to look for a score that is absent, from the middle of the range."""
    board = added_singly(count)
    calls = 1000 if timeit.timeit(lambda: 5e8 + 0.5 in board.values(), number=1) < 1e-3 else 1
    times = timeit.repeat(lambda: 5e8 + 0.5 in board.values(), number=calls)
    return min(times) / calls * 1e9


CASES = {
    "from-zset": lambda: construct(added_singly(SIZE)),
    "from-generator": lambda: construct(players(SIZE)),
    "in-values": lambda: {"large": time_in_values(SIZE), "small": time_in_values(1000)},
}

if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in CASES:
        sys.exit(__doc__)
    for label, figure in CASES[sys.argv[1]]().items():
        print(f"{label}\t{figure}")
