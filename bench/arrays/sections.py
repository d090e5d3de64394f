"""Columns in and out of Python, and whole jobs beside the standard library, with their targets."""

import os
import random
import statistics
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TypeVar

from harness.programs import CURRENT, RELEASE, python_program
from harness.runs import MILLION, RUNS, measure
from harness.tables import SPEED_HEADER, Row, speed_row, table, times, verdict

from . import jobs

Input = TypeVar("Input")

# The least speeds, and the most memory for each byte of the set.
VS_PANDAS, VS_LIST_OF_VALUES, VS_LIST_OF_ITEMS, VS_COUNTER, VS_HEAPQ = 1, 5, 3, 1, 1.3
MAX_PEAK = 1.5


def ranking() -> Iterator[Row]:
    program = python_program("arrays/ranking.py")
    figures = measure({name: [*program, name] for name in ("zset", "pandas")}, N=5 * MILLION)
    ours, theirs = figures.values()
    case = "`from_arrays` and `rank_many` of 5,000,000 rows, ms"
    yield speed_row(case, ours["time"], "pandas' `rank`", theirs["time"], VS_PANDAS)
    met = verdict(f"{MAX_PEAK:g}× at most", ours["peak"] <= MAX_PEAK)
    yield ["its peak memory, against the set's", times(ours["peak"]), "", "", "", met]


def exports() -> Iterator[Row]:
    forms = {CURRENT: "arrays", RELEASE: "lists"}
    programs = {v: [*python_program("arrays/exports.py", v), form] for v, form in forms.items()}
    ours, theirs = measure(programs, N=MILLION).values()
    for case, view, target in (
        ("`numpy.asarray(z.values())`", "values", VS_LIST_OF_VALUES),
        ("`pyarrow.table(z)`", "items", VS_LIST_OF_ITEMS),
    ):
        peer = f"1.0's `list(z.{view}())`"
        yield speed_row(f"{case}, ns a member", ours[view], peer, theirs[view], target)


def race(
    make_input: Callable[[], Input], *contenders: Callable[[Input], object], rounds: int
) -> list[float]:
    """The median seconds of each. They take turns, and must agree."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        results = []
        for spent, run in zip(seconds, contenders, strict=True):
            given, start = make_input(), perf_counter()
            results.append(run(given))
            spent.append(perf_counter() - start)
        assert all(result == results[0] for result in results)
    return [statistics.median(spent) for spent in seconds]


def words() -> Iterator[Row]:
    count = len(jobs.read_words())
    seconds = race(jobs.read_words, jobs.count_with_zset, jobs.count_with_counter, rounds=7 * RUNS)
    ours, theirs = (spent * 1e9 / count for spent in seconds)
    case = f"`incr_many` of {count:,} words, ns a word"
    yield speed_row(case, ours, "`Counter`", theirs, VS_COUNTER)


def dijkstra() -> Iterator[Row]:
    size, rng = 200_000, random.Random(os.environ.get("SEED", "1"))
    contenders = jobs.distances_with_zset, jobs.distances_with_heapq
    for name, make in ("a random graph", jobs.random_graph), ("a grid", jobs.grid_graph):
        graph = make(size, rng)
        ours, theirs = race(lambda graph=graph: graph, *contenders, rounds=RUNS)
        case = f"Dijkstra on {name} of {size:,} nodes, ms"
        yield speed_row(case, ours * 1000, "`heapq`", theirs * 1000, VS_HEAPQ)


PARTS = {part.__name__: part for part in (ranking, exports, words, dijkstra)}


def arrays(*parts: str) -> str:
    rows = [row for name in parts or PARTS for row in PARTS[name]()]
    return table(SPEED_HEADER, rows)
