"""The workload beside other sorted sets, from each language, and under each option."""

import sys
from functools import cache

from harness.programs import (
    BENCH,
    CURRENT,
    WORK,
    boost_workload,
    c_program,
    redis_workload,
)
from harness.runs import MILLION, Figures, mean, measure, speedups, timings
from harness.tables import figure_table, number, ratio_table, table, times, verdict

SOURCE = "workload/libzset.c"
CHART = WORK / "performance.svg"
VS_SORTED_LIST = 7


@cache
def in_c(size: int, shape: str) -> dict[str, Figures]:
    """Past a million members, where they would take minutes, the peers are left out."""
    peers = {"Redis": redis_workload(), "Boost": boost_workload()} if size <= MILLION else {}
    return measure({**peers, CURRENT: c_program(SOURCE)}, N=size, SHAPE=shape)


def c_speedups(size: int, shape: str) -> Figures:
    figures = in_c(size, shape)
    return speedups(figures[CURRENT], figures["Redis"], figures["Boost"])


def peers() -> str:
    shapes = ("random", "ties", "ascending", "equal")
    cases = [(100, shape) for shape in shapes[:2]]
    cases += [(size, shape) for size in (10_000, MILLION) for shape in shapes]
    speeds = {f"{size:,} {shape}": c_speedups(size, shape) for size, shape in cases}
    return f"{ratio_table(speeds)}\n{figure_table(in_c(MILLION, 'random'))}"


def sizes() -> str:
    from . import chart  # the only use of matplotlib

    by_size = {10**power: in_c(10**power, "random") for power in range(2, 8)}
    chart.draw(by_size, CHART)
    costs = [number(mean(timings(row[CURRENT]))) for row in by_size.values()]
    speeds = [times(mean(c_speedups(n, "random"))) if n <= MILLION else "" for n in by_size]
    header = ["members", *(f"{size:,}" for size in by_size)]
    return table(header, [["mean ns", *costs], ["mean speed", *speeds]])


def options() -> str:
    variants = {
        "default": "",
        "arrival ties": ".ties=ZSET_ARRIVAL_TIES",
        "integer scores": ".scores=ZSET_INTEGER_SCORES",
        "integer members": ".members=ZSET_INTEGER_MEMBERS",
        "descending": ".descending=1",
    }
    programs = {name: c_program(SOURCE, option=option) for name, option in variants.items()}
    rows = []
    for size, shape in (10_000, "random"), (10_000, "ties"), (MILLION, "ties"):
        figures = measure(programs, N=size, SHAPE=shape, same_results=False)
        default = figures.pop("default")
        slowdowns = (times(1 / mean(speedups(row, default))) for row in figures.values())
        rows.append([f"{size:,} {shape}", *slowdowns])
    return table(["time, against the default's", *list(variants)[1:]], rows)


def python() -> str:
    script = [sys.executable, str(BENCH / "workload/workload.py")]
    contenders = {name: [*script, name] for name in ("sortedlist", "zset")}
    ratios, costs = {}, {}
    for size, shape in ((n, s) for n in (10_000, 500_000) for s in ("random", "ties")):
        figures = measure(contenders, N=size, SHAPE=shape)
        ratios[f"{size:,} {shape}"] = speedups(figures["zset"], figures["sortedlist"])
        if shape == "random":
            costs[f"`ZSet`, {size:,}, ns"] = figures["zset"]
            costs[f"the peer, {size:,}, ns"] = figures["sortedlist"]
    slowest = min(min(row.values()) for row in ratios.values())
    met = min(map(mean, ratios.values())) >= VS_SORTED_LIST and slowest >= 1
    target = verdict(f"Target: a mean of {VS_SORTED_LIST}× in each row, and no call slower", met)
    return f"{ratio_table(ratios)}\n{target}.\n\n{figure_table(costs)}"
