"""Running contenders in turn, and comparing their figures."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping

from .programs import Command

MILLION = 1_000_000
RUNS = int(os.environ.get("RUNS", "3"))
# A run that takes longer than this many seconds is not repeated, unless $RUNS asks for it.
LONG_RUN = float("inf") if "RUNS" in os.environ else 5
# The programs read these. They are not inherited, or a table would be mislabelled.
SETTINGS = ("N", "SHAPE", "MEMBERS")

Figures = dict[str, float]


def measure(
    contenders: Mapping[str, Command],
    *,
    runs: int = RUNS,
    long_run: float = LONG_RUN,
    summary: Callable[[list[float]], float] = statistics.median,
    same_results: bool = True,
    **settings: object,
) -> dict[str, Figures]:
    """Returns each contender's figures, from its "label<TAB>figure" lines.

    The runs alternate between the contenders. `settings` go into their environment.
    """
    environment = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    environment |= {name: str(value) for name, value in settings.items()}
    seen: dict[str, dict[str, list[float]]] = {name: {} for name in contenders}
    remaining, checksums = dict(contenders), set()
    for run in range(runs):
        for name, command in list(remaining.items()):
            start = time.monotonic()
            output = subprocess.check_output(command, env=environment, text=True)
            if run == 0 and time.monotonic() - start > long_run:
                del remaining[name]
            for label, figure in (line.split("\t") for line in output.splitlines()):
                if label == "checksum":
                    checksums.add(figure)
                else:
                    seen[name].setdefault(label, []).append(float(figure))
    if same_results and len(checksums) > 1:
        raise SystemExit(f"{', '.join(contenders)} returned different results for {settings}")
    return {
        name: {label: summary(figures) for label, figures in rows.items()}
        for name, rows in seen.items()
    }


def in_one_process(command: Command, size: int) -> dict[str, Figures]:
    """The figures of a program that alternates its contenders, as "contender/operation"."""
    (figures,) = measure({"the contenders": command}, runs=1, N=size).values()
    contenders: dict[str, Figures] = {}
    for label, figure in figures.items():
        name, operation = label.split("/")
        contenders.setdefault(name, {})[operation] = figure
    return contenders


def timings(figures: Figures) -> Figures:
    return {op: figure for op, figure in figures.items() if op != "memory"}


def speedups(ours: Figures, *peers: Figures) -> Figures:
    """How many times as fast as the fastest peer, for each operation."""
    return {op: min(peer[op] for peer in peers) / ours[op] for op in timings(ours)}


def mean(figures: Figures) -> float:
    return statistics.geometric_mean(figures.values())
