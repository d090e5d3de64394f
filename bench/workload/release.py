"""The C workload beside release 1.0, with the targets for it."""

from collections.abc import Iterator, Mapping

from harness.programs import CURRENT, RELEASE, boost_workload, both_versions
from harness.runs import MILLION, RUNS, Figures, mean, measure, speedups
from harness.tables import Row, ratio_table, table, times, verdict

# The least mean speed against 1.0, by size and shape of scores.
MEAN_TARGETS = {
    (100, "random"): 1.0,
    (100, "ties"): 1.0,
    (10_000, "random"): 1.4,
    (10_000, "ties"): 1.3,
    (10_000, "ascending"): 1.2,
    (10_000, "equal"): 1.2,
    (MILLION, "random"): 1.35,
    (MILLION, "ties"): 1.3,
    (MILLION, "ascending"): 1.2,
    (MILLION, "equal"): 1.2,
}
# At a million random scores.
OPERATION_TARGETS = dict.fromkeys(("page10", "range10", "iterate", "incr", "remove", "pop"), 1.5)
# For every operation, in every case.
MIN_SPEED = 0.9

MEMBER_SHAPES = {"uuids": "UUIDs", "mixed": "mixed lengths", "urls": "URLs"}


def against_release(size: int, shape: str, members: str = "players") -> dict[str, Figures]:
    # Small sets are quick to run, and the targets are close, so they get more runs.
    runs = RUNS if size >= MILLION else 2 * RUNS - 1
    contenders = both_versions("workload/libzset.c")
    if (size, shape, members) == (10_000, "random", "players"):
        contenders["Boost"] = boost_workload()
    return measure(contenders, runs=runs, long_run=60, N=size, SHAPE=shape, MEMBERS=members)


def speed_row(label: str, speed: float, target: float) -> Row:
    return [label, times(speed), verdict(f"{target:g}×", speed >= target)]


def slowest_row(speeds: Mapping[str, Figures]) -> Row:
    speed, op, case = min((row[op], op, case) for case, row in speeds.items() for op in row)
    return speed_row(f"the lowest of all: {op}, {case}", speed, MIN_SPEED)


def release() -> str:
    figures = {case: against_release(*case) for case in MEAN_TARGETS}
    speeds = {case: speedups(row[CURRENT], row[RELEASE]) for case, row in figures.items()}
    labelled = {f"{size:,} {shape}": row for (size, shape), row in speeds.items()}

    def targets() -> Iterator[Row]:
        for (label, row), target in zip(labelled.items(), MEAN_TARGETS.values(), strict=True):
            yield speed_row(f"mean, {label}", mean(row), target)
        for op, target in OPERATION_TARGETS.items():
            yield speed_row(f"{op}, {MILLION:,} random", speeds[MILLION, "random"][op], target)
        yield slowest_row(labelled)
        small = figures[10_000, "random"]
        speed = small["Boost"]["pop"] / small[CURRENT]["pop"]
        yield speed_row("pop against Boost, 10,000 random", speed, 1)

    return f"{ratio_table(labelled)}\n{table(['', 'speed', 'target'], targets())}"


def members() -> str:
    speeds, memory = {}, []
    for shape, name in MEMBER_SHAPES.items():
        for size in 10_000, MILLION:
            figures = against_release(size, "random", shape)
            speeds[f"{size:,} {name}"] = speedups(figures[CURRENT], figures[RELEASE])
        ours, theirs = figures[CURRENT]["memory"], figures[RELEASE]["memory"]
        memory.append([name, f"{ours:.1f}", f"{theirs:.1f}", verdict("no more", ours <= theirs)])
    return "\n".join(
        [
            ratio_table(speeds),
            table(["", "speed", "target"], [slowest_row(speeds)]),
            table(["bytes a member, at a million", CURRENT, RELEASE, "target"], memory),
        ]
    )
