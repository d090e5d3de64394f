"""Batches, copies, and the calls that the workload does not make."""

import sys

from harness.programs import BENCH, CURRENT, RELEASE, both_versions, c_program
from harness.runs import MILLION, measure
from harness.tables import number, table, times, verdict

BATCHES = {
    "get": "`get_many`",
    "fill": "`add_many` into an empty set",
    "rescore": "`add_many`, new scores",
    "add": "`add_many`, a second million",
    "copy": "`copy`",
}
# The least speed against 1.0.
BATCH_TARGETS = {"fill": 2.5, "copy": 3}


def batches() -> str:
    rows = []
    for case, label in BATCHES.items():
        contenders = both_versions("calls/batches.c", case)
        if case not in BATCH_TARGETS:
            del contenders[RELEASE]
        figures = measure(contenders, N=MILLION)
        ours, against = figures[CURRENT], ["", "", ""]
        if target := BATCH_TARGETS.get(case):
            theirs = figures[RELEASE]["batch"]
            speed = theirs / ours["batch"]
            against = [number(theirs), times(speed), verdict(f"{target}×", speed >= target)]
        single = number(ours["single"]) if "single" in ours else ""
        rows.append([label, single, number(ours["batch"]), *against])
    return table(["ns a member", "single calls", "one call", "1.0's", "speed", "target"], rows)


def calls() -> str:
    contenders = {
        "C": c_program("calls/calls.c"),
        "Python": [sys.executable, str(BENCH / "calls/calls.py")],
        "Lua": ["lua5.4", str(BENCH / "calls/calls.lua")],
    }
    by_size = {size: measure(contenders, N=size) for size in (100, 10_000, MILLION)}
    columns = {f"{name}, {size:,}": by_size[size][name] for name in contenders for size in by_size}
    rows = (
        [call, *(number(column[call]) if call in column else "" for column in columns.values())]
        for call in next(iter(columns.values()))
    )
    return table(["", *columns], rows)


def server() -> str:
    from .server_side import server_side  # the only use of redis-py

    return server_side()
