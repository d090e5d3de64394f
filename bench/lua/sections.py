"""Calls from Lua, beside Redis's own code and beside release 1.0, with the targets for them."""

from harness.programs import CURRENT, PREFIXES, RELEASE, lua_program, redis_workload
from harness.runs import MILLION, Figures, in_one_process, mean, measure, speedups
from harness.tables import figure_table, number, ratio_table, table, times, verdict

LUAS = {"lua5.4": "Lua 5.4", "luajit": "LuaJIT"}
CASES = {
    f"{name}, {size:,}": (lua, size)
    for lua, name in LUAS.items()
    for size in (1000, 10_000, MILLION)
}
CORE = ("insert", "rank", "update", "remove")

# The least speeds against 1.0, where "names" is `members` against 1.0's `range`.
MIN_SPEEDS = {"score": 1.25, "names": 2.5, "mean of the first four": 1.3}
MAX_OPTIONS_SLOWDOWN = 1.25


def core_of(figures: Figures) -> Figures:
    return {op: figures[op] for op in CORE}


def lua() -> str:
    ratios, costs = {}, {}
    for size in (10_000, MILLION):
        contenders = {"Redis": redis_workload(), CURRENT: lua_program("lua/workload.lua")}
        figures = measure(contenders, same_results=False, N=size, SHAPE="random")
        ratios[f"{size:,}"] = speedups(core_of(figures[CURRENT]), figures["Redis"])
        costs[f"{size:,}, ns"] = figures[CURRENT]
    return f"{ratio_table(ratios)}\n{figure_table(costs)}"


def lua_release() -> str:
    rows = []
    for label, (interpreter, size) in CASES.items():
        programs = {v: lua_program("lua/workload.lua", interpreter, v) for v in PREFIXES}
        figures = measure(programs, N=size)
        speeds = speedups(figures[CURRENT], figures[RELEASE])
        speeds["mean of the first four"] = mean(core_of(speeds))
        judged = (verdict(times(speeds[op]), speeds[op] >= s) for op, s in MIN_SPEEDS.items())
        rows.append([label, *(times(speeds[op]) for op in CORE), *judged])
    targets = (f"{op} ({speed:g}×)" for op, speed in MIN_SPEEDS.items())
    return table(["speed against 1.0 (target)", *CORE, *targets], rows)


def lua_options() -> str:
    slowdowns, garbage = [], []
    for label, (interpreter, size) in CASES.items():
        figures = in_one_process(lua_program("lua/options.lua", interpreter), size)
        ratios = speedups(figures["without"], figures["with"])
        met = max(ratios.values()) <= MAX_OPTIONS_SLOWDOWN
        slowdowns.append(
            [label, *map(times, ratios.values()), verdict(f"{MAX_OPTIONS_SLOWDOWN}×", met)]
        )
        made = figures["garbage"]
        met = made["the top ten"] == made["around me"] == 0
        met &= made["iter of 1000"] <= made["iter of 10"]
        garbage.append([label, *map(number, made.values()), verdict("none, and level", met)])
    return "\n".join(
        [
            table(["time with options, against none", *ratios, "target"], slowdowns),
            table(["bytes of garbage a call", *made, "target"], garbage),
        ]
    )
