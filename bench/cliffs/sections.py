"""Shapes of data on which release 1.0 was far slower or larger than usual, each with a target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from harness.programs import CURRENT, RELEASE, both_versions
from harness.runs import Figures, measure
from harness.tables import Row, number, table, times, verdict

MAX_MAP_COUNT = 65_530  # Linux's default limit on a process's memory mappings


@dataclass
class Cliff:
    label: str
    programs: list[str]  # each a source and its arguments; the worst figure counts
    figure: Callable[[Figures], float]
    limit: float
    unit: str
    runs: int = 1  # most programs repeat their own timings, or count bytes

    def show(self, figure: float) -> str:
        return times(figure) if self.unit == "×" else f"{number(figure)} {self.unit}".strip()

    def row(self) -> Row:
        results = [run(program, self.runs) for program in self.programs]
        ours, theirs = (max(self.figure(r[v]) for r in results) for v in (CURRENT, RELEASE))
        target = f"{self.limit:,g}{'' if self.unit == '×' else ' '}{self.unit}".strip()
        return [self.label, self.show(ours), self.show(theirs), verdict(target, ours <= self.limit)]


@cache
def run(program: str, runs: int) -> dict[str, Figures]:
    return measure(both_versions(*f"cliffs/{program}".split()), runs=runs, summary=min)


def field(label: str) -> Callable[[Figures], float]:
    return lambda figures: figures[label]


def ratio(numerator: str, denominator: str) -> Callable[[Figures], float]:
    return lambda figures: figures[numerator] / figures[denominator]


def allocation_cliffs() -> Iterator[Cliff]:
    yield Cliff(
        "1M members of 112 to 120 bytes removed, then an add: the slowest call",
        ["allocation.c long-drained"],
        field("slowest us"),
        1000,
        "µs",
        runs=2,
    )
    for case, lengths in ("long-trimmed", "112"), ("longer-trimmed", "112 to 1,000"):
        yield Cliff(
            f"1M members of {lengths} bytes trimmed to 1%: resident memory over `memory_usage()`",
            [f"allocation.c {case}"],
            ratio("resident", "reported"),
            1.5,
            "×",
        )
    yield Cliff(
        "134,000 members of 48 KiB, every other one removed: memory mappings",
        ["allocation.c mappings"],
        field("mappings"),
        MAX_MAP_COUNT // 10,
        "",
    )
    for case, label in (
        ("trim-to-10", "10,000 members trimmed to 10"),
        ("trim-to-130000", "1M trimmed to 130,000"),
        ("trim-mixed", "1M of mixed lengths trimmed to 1,000"),
    ):
        yield Cliff(
            f"{label}: memory past 2 KB, over a copy's",
            [f"allocation.c {case}"],
            lambda figures: max(0, figures["bytes"] - 2000) / figures["copy"],
            2,
            "×",
        )
    yield Cliff(
        "three members of 65 bytes", ["allocation.c three-members"], field("bytes"), 599, "bytes"
    )
    yield Cliff(
        "add x, remove y, remove x, add y: the slowest size over the median",
        ["allocation.c boundary"],
        ratio("worst ns", "median ns"),
        3,
        "×",
    )


def prefix_cliffs() -> Iterator[Cliff]:
    lengths = [f"prefixes.c {length}" for length in (30, 60, 100, 200)]
    for members, programs in (
        ("prefixes of 30 to 200 bytes", lengths),
        ("URLs", ["prefixes.c urls"]),
    ):
        for call, label in ("add", "an add"), ("search", "a lex search"):
            yield Cliff(
                f"equal scores and {members}: {label}, over members that differ early",
                programs,
                ratio(call, f"{call} control"),
                1.5,
                "×",
            )


def algebra_cliffs() -> Iterator[Cliff]:
    yield Cliff(
        "`difference` of 1M and 1,000 sets of ten, over their union and one pass",
        ["difference.c"],
        ratio("difference", "control"),
        1.25,
        "×",
        runs=3,
    )


def geo_cliffs() -> Iterator[Cliff]:
    yield Cliff(
        "the nearest ten within 50 km, with 1M places just outside the circle",
        ["geo.c outside"],
        field("within 50 km"),
        100,
        "µs",
    )
    yield Cliff(
        "the farthest ten within 50 km, of 200,000 in the circle",
        ["geo.c farthest"],
        field("within 50 km"),
        1000,
        "µs",
    )
    yield Cliff(
        "the nearest ten, with 50,000 places on one spot",
        ["geo.c one-spot"],
        field("nearest"),
        100,
        "µs",
    )
    yield Cliff(
        "a polygon of 5,000 corners, over one of 100",
        ["geo.c polygon"],
        ratio("5000 corners", "100 corners"),
        2,
        "×",
    )


def python_cliffs() -> Iterator[Cliff]:
    for case, call in ("from-zset", "ZSet(other_zset)"), ("from-generator", "ZSet(generator)"):
        yield Cliff(
            f"`{call}` of 1M: peak memory over the result's",
            [f"binding.py {case}"],
            ratio("peak", "result"),
            2,
            "×",
        )
    yield Cliff(
        "`x in z.values()` at 1M members, over 1,000",
        ["binding.py in-values"],
        ratio("large", "small"),
        3,
        "×",
    )


GROUPS = {
    "allocation": allocation_cliffs,
    "prefixes": prefix_cliffs,
    "algebra": algebra_cliffs,
    "geo": geo_cliffs,
    "python": python_cliffs,
}


def cliffs(*groups: str) -> str:
    rows = [cliff.row() for group in groups or GROUPS for cliff in GROUPS[group]()]
    return table(["", CURRENT, RELEASE, "target, at most"], rows)
