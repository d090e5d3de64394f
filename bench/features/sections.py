"""What each feature of a set costs beside a plain one, with the targets for it."""

from collections.abc import Callable, Mapping

from harness.programs import Command, c_program, lua_program, python_program
from harness.runs import MILLION, Figures, in_one_process, mean, measure, speedups, timings
from harness.tables import figure_table, number, table, times, verdict

SIZES = (10_000, MILLION)

# Each feature's label, and the bytes a member that are its own.
FEATURES = {
    "fields": ("two fields", 8),
    "ten-values": ("two fields, ten values in the first", 8),
    "payload": ("a 16-byte payload", 16),
    "expiry": ("expiry", 8),
    "cap": ("a cap", 0),
    "totals": ("totals", 0),
}
MAX_SLOWDOWN, MAX_OVERHEAD = 1.3, 4
# The whole board, against its peer.
MIN_BOARD_SPEED, MAX_BOARD_MEMORY = 10, 1 / 5


def c_programs(*arguments: str) -> dict[str, Command]:
    program = c_program("features/features.c")
    return {name: [*program, name, *arguments] for name in ("plain", *FEATURES)}


def ratios_with_target(
    title: str, rows: Mapping[str, Figures], target: float, meets: Callable[[float], bool]
) -> str:
    operations = list(next(iter(rows.values())))

    def cells(row: Figures) -> list[str]:
        summary = f"**{times(mean(row))}**", verdict(f"{target:g}×", meets(mean(row)))
        return [*(times(row[op]) for op in operations), *summary]

    header = [title, *operations, "mean", "target"]
    return table(header, ([label, *cells(row)] for label, row in rows.items()))


def slowdowns(language: str, run: Callable[[int], dict[str, Figures]]) -> str:
    rows = {}
    for size in SIZES:
        figures = run(size)
        for name, (label, _) in FEATURES.items():
            rows[f"{size:,}, {label}"] = speedups(timings(figures["plain"]), figures[name])
    title = f"time from {language}, against a plain set's"
    return ratios_with_target(title, rows, MAX_SLOWDOWN, lambda ratio: ratio <= MAX_SLOWDOWN)


def c() -> str:
    return slowdowns("C", lambda size: measure(c_programs(), N=size))


def python() -> str:
    program = python_program("features/features.py")
    return slowdowns("Python", lambda size: in_one_process(program, size))


def lua() -> str:
    program = lua_program("features/features.lua")
    return slowdowns("Lua", lambda size: in_one_process(program, size))


def memory() -> str:
    rows = []
    for size in SIZES:
        figures = measure(c_programs("memory"), runs=1, N=size)
        plain = figures["plain"]["memory"]
        rows.append([f"{size:,}, plain", f"{plain:.1f}", "", ""])
        for name, (label, own) in FEATURES.items():
            total, most = figures[name]["memory"], own + MAX_OVERHEAD
            target = verdict(f"+{most}", total - plain <= most)
            rows.append([f"{size:,}, {label}", f"{total:.1f}", f"{total - plain:+.1f}", target])
    return table(["resident bytes a member", "in all", "over plain", "target"], rows)


def removal() -> str:
    program = c_program("features/removal.c")
    rows = {}
    for size in SIZES:
        figures = measure({case: [*program, case] for case in ("expiry", "cap")}, runs=1, N=size)
        rows[f"{size:,}, ns"] = figures["expiry"] | figures["cap"]
    return figure_table(rows)


def board() -> str:
    program = python_program("features/board.py")
    speeds, costs, sizes = {}, {}, []
    for size in SIZES:
        figures = in_one_process([*program, "time"], size)
        speeds[f"{size:,}"] = speedups(figures["zset"], figures["sortedlist"])
        costs[f"`ZSet`, {size:,}, ns"] = figures["zset"]
        costs[f"the peer, {size:,}, ns"] = figures["sortedlist"]
        held = measure({name: [*program, "memory", name] for name in figures}, runs=1, N=size)
        ours, theirs = held["zset"]["memory"], held["sortedlist"]["memory"]
        target = verdict(f"{MAX_BOARD_MEMORY:.0%}", ours <= MAX_BOARD_MEMORY * theirs)
        sizes.append([f"{size:,}", number(ours), number(theirs), f"{ours / theirs:.0%}", target])
    title = "the board's speed against its peer"
    return "\n".join(
        [
            ratios_with_target(title, speeds, MIN_BOARD_SPEED, lambda s: s >= MIN_BOARD_SPEED),
            figure_table(costs),
            table(["the board's bytes a member", "`ZSet`", "the peer", "share", "target"], sizes),
        ]
    )


PARTS = {part.__name__: part for part in (c, python, lua, memory, removal, board)}


def features() -> str:
    return "\n".join(part() for part in PARTS.values())
