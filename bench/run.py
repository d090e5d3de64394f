"""Runs the benchmarks, prints their tables and, with --write, puts them in docs/performance.md.

$RUNS (3) runs are made of each, with $SEED (1).
"""

import argparse
import re
import sys
from collections.abc import Callable
from functools import cache

import chart
from harness import (
    HERE,
    RUNS,
    WORK,
    Figures,
    boost,
    c_program,
    figure_table,
    mean,
    measure,
    number,
    ratio_table,
    redis_in_process,
    speedups,
    table,
    times,
    timings,
)
from server_side import server_side

MILLION = 1_000_000
PLAYERS = "player:%07lu"
DOCS = HERE.parent / "docs"


@cache
def in_c(size: int, shape: str = "random", keys: str = PLAYERS) -> dict[str, Figures]:
    contenders = {"Redis": redis_in_process(), "Boost": boost(), "libzset": c_program("libzset")}
    return measure(contenders, RUNS if size <= MILLION else 1, N=size, SHAPE=shape, KEYS=keys)


def c_speedups(size: int, shape: str = "random", keys: str = PLAYERS) -> Figures:
    figures = in_c(size, shape, keys)
    return speedups(figures["libzset"], figures["Redis"], figures["Boost"])


def c() -> str:
    shapes = ("random", "ties", "ascending", "equal")
    cases = [(100, shape) for shape in shapes[:2]]
    cases += [(size, shape) for size in (10_000, MILLION) for shape in shapes]
    return ratio_table({f"{size:,} {shape}": c_speedups(size, shape) for size, shape in cases})


def nanoseconds() -> str:
    return figure_table(in_c(MILLION))


def members() -> str:
    formats = ("u%08lx", "%lu@mail.example.org", "eu-west:guild:member:%010lu")
    return ratio_table({f"`{keys}`": c_speedups(MILLION, "ties", keys) for keys in formats})


def sizes() -> str:
    by_size = {10**power: in_c(10**power) for power in range(2, 8)}
    chart.draw(by_size, WORK / "performance.svg")
    header = ["members", *(f"{size:,}" for size in by_size)]
    costs = [number(mean(timings(row["libzset"]))) for row in by_size.values()]
    speeds = [times(mean(c_speedups(size))) for size in by_size]
    memory = [
        number(row["libzset"]["memory"]) if "memory" in row["libzset"] else ""
        for row in by_size.values()
    ]
    return table(
        header, [["mean ns", *costs], ["mean speed", *speeds], ["bytes a member", *memory]]
    )


def options() -> str:
    variants = {
        "default": "",
        "arrival ties": ".ties=ZSET_ARRIVAL_TIES",
        "integer scores": ".scores=ZSET_INTEGER_SCORES",
        "integer members": ".members=ZSET_INTEGER_MEMBERS",
        "descending": ".descending=1",
    }
    programs = {name: c_program("libzset", option) for name, option in variants.items()}
    rows = []
    for size, shape in ((n, s) for n in (10_000, MILLION) for s in ("random", "ties")):
        figures = measure(programs, N=size, SHAPE=shape, alike=False)
        default = figures.pop("default")
        slowdowns = (times(1 / mean(speedups(row, default))) for row in figures.values())
        rows.append([f"{size:,} {shape}", *slowdowns])
    return table(["time, against the default's", *list(variants)[1:]], rows)


def batches() -> str:
    figures = measure({"batches": c_program("batches")}, N=MILLION)["batches"]
    labels = {
        "get": "`get_many`",
        "fill": "`add_many` into an empty set",
        "rescore": "`add_many`, new scores",
        "add": "`add_many`, a second million",
    }
    rows = []
    for name, label in labels.items():
        single, batch = figures[f"{name} single"], figures[f"{name} batch"]
        rows.append([label, number(single), number(batch), times(single / batch)])
    return table(["", "one by one, ns", "batch, ns", "speed"], rows)


def memory() -> str:
    got = measure({"memory": c_program("memory")})["memory"]
    full = got["full"]
    return table(
        ["", "resident"],
        [
            ["1,000,000 members", f"{full / MILLION:.1f} bytes each"],
            ["`memory_usage()` of that set", f"{got['reported'] / full:.1%} of it"],
            ["after removing 99% at random", f"{got['nearly drained'] / full:.1%} of it"],
            ["after removing all", f"{got['drained'] / full:.1%} of it"],
            ["a set of ten", f"{got['ten members']:.0f} bytes"],
            ["a window of 100,000, after 2 turns", f"{got['window early'] / MILLION:.2f} MB"],
            ["after 50 turns", f"{got['window late'] / MILLION:.2f} MB"],
        ],
    )


def pauses() -> str:
    got = measure({"pauses": c_program("pauses")}, N=10 * MILLION)["pauses"]
    calls = ("add", "remove", "pop", "score")
    slowest = ["slowest call, µs", *(number(got[call]) for call in calls)]
    over = ["calls over 1 ms", *(f"{got[f'{call} over']:.0f}" for call in calls)]
    return table(["", *calls], [slowest, over])


def python() -> str:
    script = [sys.executable, str(HERE / "python_workload.py")]
    contenders = {name: [*script, name] for name in ("sortedlist", "zset")}
    ratios, costs = {}, {}
    for size, shape in ((n, s) for n in (10_000, 500_000) for s in ("random", "ties")):
        figures = measure(contenders, N=size, SHAPE=shape)
        ratios[f"{size:,} {shape}"] = speedups(figures["zset"], figures["sortedlist"])
        if shape == "random":
            costs[f"`ZSet`, {size:,}, ns"] = figures["zset"]
            costs[f"the peer, {size:,}, ns"] = figures["sortedlist"]
    return f"{ratio_table(ratios)}\n{figure_table(costs)}"


def lua() -> str:
    contenders = {
        name: ["lua5.4", str(HERE / "lua_workload.lua"), name] for name in ("zset", "table")
    }
    ratios, costs = {}, {}
    for size in (10_000, MILLION):
        figures = measure({"Redis": redis_in_process(), **contenders}, N=size, SHAPE="random")
        ratios[f"{size:,}, against Redis's C"] = speedups(figures["zset"], figures["Redis"])
        ratios[f"{size:,}, against a Lua table"] = speedups(figures["zset"], figures["table"])
        costs[f"zset, {size:,}, ns"] = figures["zset"]
    return f"{ratio_table(ratios)}\n{figure_table(costs)}"


def calls() -> str:
    contenders = {
        "C": c_program("calls"),
        "Python": [sys.executable, str(HERE / "calls.py")],
        "Lua": ["lua5.4", str(HERE / "calls.lua")],
    }
    by_size = {size: measure(contenders, N=size) for size in (100, 10_000, MILLION)}
    columns = {f"{name}, {size:,}": by_size[size][name] for name in contenders for size in by_size}
    names = next(iter(columns.values()))
    return figure_table(
        {call: {c: column[call] for c, column in columns.items()} for call in names}
    )


SECTIONS: dict[str, Callable[[], str]] = {
    section.__name__: section
    for section in (
        c,
        nanoseconds,
        members,
        sizes,
        options,
        batches,
        memory,
        pauses,
        python,
        lua,
        server_side,
        calls,
    )
}


def write(name: str, text: str) -> None:
    page = DOCS / "performance.md"
    marked = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(marked.sub(lambda _: text, page.read_text("utf-8"), count=1), "utf-8")
    if name == "sizes":
        (DOCS / "performance.svg").write_bytes((WORK / "performance.svg").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of: {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in given.sections or SECTIONS:
        text = SECTIONS[name]()
        print(f"\n{name}\n\n{text}", flush=True)
        if given.write:
            write(name, text)


if __name__ == "__main__":
    main()
