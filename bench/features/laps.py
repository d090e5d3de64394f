"""What the Python programs here share: their settings, and timing a run's operations."""

import gc
import os
import random
import statistics
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter_ns

SIZE = int(os.environ.get("N", "1000000"))
# Every member is inserted and iterated over. The other operations are timed on this many.
CALLS = min(SIZE, 100_000)
rng = random.Random(os.environ.get("SEED", "1"))

# A run yields each operation's name, its count and a checksum when it is done.
Laps = Iterator[tuple[str, int, int]]


def report(runs: Mapping[str, Callable[[], Laps]], rounds: int) -> None:
    """Makes the runs in turn, and prints each operation's median nanoseconds."""
    gc.freeze()  # or the collector's passes over the inputs would be timed
    spent: dict[str, list[float]] = {}
    checksums: dict[str, int] = {}
    for _ in range(rounds):
        for name, run in runs.items():
            start = perf_counter_ns()
            for operation, count, checksum in run():
                elapsed = perf_counter_ns() - start
                spent.setdefault(f"{name}/{operation}", []).append(elapsed / count)
                if checksums.setdefault(operation, checksum) != checksum:
                    raise SystemExit(f"{name} returned a different result for {operation}")
                start = perf_counter_ns()
    for label, figures in spent.items():
        print(f"{label}\t{statistics.median(figures)}")
