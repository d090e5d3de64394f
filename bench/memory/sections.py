"""Resident memory beside release 1.0's, with the targets for it."""

from collections.abc import Callable

from harness.programs import CURRENT, RELEASE, both_versions
from harness.runs import MILLION, Figures, measure
from harness.tables import Row, table, verdict

# Bytes a 14-byte member.
MAX_AT_A_MILLION, MAX_AT_ANY_SIZE = 42, 45


def run(case: str, **settings: int) -> dict[str, Figures]:
    return measure(both_versions("memory/memory.c", case), runs=1, **settings)


def row(
    label: str, figures: dict[str, Figures], cell: Callable[[Figures], str], target: str = ""
) -> Row:
    return [label, cell(figures[CURRENT]), cell(figures[RELEASE]), target]


def memory() -> str:
    growth, drain = run("growth", N=10 * MILLION), run("drain", N=MILLION)
    window, ten = run("window", N=100_000), run("ten")
    rows = [
        row("bytes a member, at 100,000", growth, lambda f: f"{f['100000']:.1f}"),
        row(
            "at 1,000,000",
            growth,
            lambda f: f"{f['1000000']:.1f}",
            verdict(f"{MAX_AT_A_MILLION}", growth[CURRENT]["1000000"] <= MAX_AT_A_MILLION),
        ),
        row("at 10,000,000", growth, lambda f: f"{f['10000000']:.1f}"),
        row(
            "at the worst size from 50,000 to 10,000,000",
            growth,
            lambda f: f"{f['worst']:.1f}, at {f['worst size']:,.0f}",
            verdict(f"{MAX_AT_ANY_SIZE}", growth[CURRENT]["worst"] <= MAX_AT_ANY_SIZE),
        ),
        row(
            "bytes for a set of ten",
            ten,
            lambda f: f"{f['bytes']:.0f}",
            verdict("no more", round(ten[CURRENT]["bytes"]) <= round(ten[RELEASE]["bytes"])),
        ),
        row(
            "`memory_usage()` of a million, as a share of resident memory",
            drain,
            lambda f: f"{f['reported'] / f['full']:.1%}",
        ),
        row(
            "still resident after removing 99% at random",
            drain,
            lambda f: f"{f['nearly drained'] / f['full']:.1%}",
        ),
        row("after removing all", drain, lambda f: f"{f['drained'] / f['full']:.1%}"),
        row(
            "MB for a window of 100,000, after 2 turns", window, lambda f: f"{f['early'] / 1e6:.2f}"
        ),
        row("after 50 turns", window, lambda f: f"{f['late'] / 1e6:.2f}"),
    ]
    return table(["", CURRENT, RELEASE, "target"], rows)
