"""What the benchmarks share: building the C programs, running contenders in turn, and tables."""

import os
import statistics
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["ZSET_PREFIX"])
WORK = Path(os.environ["BENCH_DIR"])
REDIS_SERVER = os.environ["REDIS_SERVER"]
RUNS = int(os.environ.get("RUNS", "3"))

Command = Sequence[str | Path]
Figures = dict[str, float]


def _build(name: str, *command: str | Path) -> Path:
    subprocess.run([*command, "-o", WORK / name], check=True)
    return WORK / name


@cache
def c_program(name: str, option: str = "") -> Command:
    lib = PREFIX / "lib"
    source = HERE / "c" / f"{name}.c"
    flags = ["-O2", f"-DOPTION={option}", f"-I{PREFIX}/include", f"-L{lib}", f"-Wl,-rpath,{lib}"]
    return [_build(name + option, "cc", source, *flags, "-lzset")]


@cache
def boost() -> Command:
    return [_build("boost", "c++", "-std=c++17", "-O3", "-DNDEBUG", HERE / "c/boost.cpp")]


@cache
def redis_in_process() -> Command:
    module = _build("redis.so", "cc", "-O2", "-shared", "-fPIC", HERE / "c/redis.c")
    private = ["--port", "0", "--unixsocket", "socket", "--dir", str(WORK), "--save", ""]
    return [REDIS_SERVER, *private, "--logfile", os.devnull, "--loadmodule", module]


def measure(
    contenders: Mapping[str, Command], runs: int = RUNS, alike: bool = True, **settings: object
) -> dict[str, Figures]:
    """Each contender's median figures. Runs alternate; if `alike`, checksums must agree."""
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    seen: dict[str, dict[str, list[float]]] = {name: {} for name in contenders}
    checksums = set()
    for _ in range(runs):
        for name, command in contenders.items():
            for line in subprocess.check_output(command, env=environment, text=True).splitlines():
                label, figure = line.split("\t")
                if label == "checksum":
                    checksums.add(figure)
                else:
                    seen[name].setdefault(label, []).append(float(figure))
    if alike and len(checksums) > 1:
        raise SystemExit(f"{', '.join(contenders)} gave different answers for {settings}")
    return {
        name: {label: statistics.median(figures) for label, figures in rows.items()}
        for name, rows in seen.items()
    }


def timings(figures: Figures) -> Figures:
    return {op: figure for op, figure in figures.items() if op != "memory"}


def speedups(ours: Figures, *peers: Figures) -> Figures:
    """How many times faster than the fastest peer, for each operation."""
    return {op: min(peer[op] for peer in peers) / ours[op] for op in timings(ours)}


def mean(figures: Figures) -> float:
    return statistics.geometric_mean(figures.values())


def number(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 20 else f"{figure:.1f}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.2f}×"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def ratio_table(rows: Mapping[str, Figures]) -> str:
    operations = list(next(iter(rows.values())))
    return table(
        ["", *operations, "mean"],
        (
            [name, *(times(row[op]) for op in operations), f"**{times(mean(row))}**"]
            for name, row in rows.items()
        ),
    )


def figure_table(rows: Mapping[str, Figures]) -> str:
    columns = list(next(iter(rows.values())))
    return table(
        ["", *columns], ([name, *(number(row[c]) for c in columns)] for name, row in rows.items())
    )
