"""The slowest single call, with the target for it."""

import math

from harness.programs import c_program
from harness.runs import MILLION, measure
from harness.tables import number, table, verdict

MAX_CALL_US = 1000


def pauses() -> str:
    drains = {case: [*c_program("pauses/pauses.c"), case] for case in ("remove", "pop")}
    # A pause of the library's comes in every run, and one of the host's does not.
    figures = measure(drains, runs=2, long_run=math.inf, summary=min, N=10 * MILLION).values()
    calls = ("add", "remove", "pop", "score")
    slowest = {call: min(row[call] for row in figures if call in row) for call in calls}
    met = max(slowest[call] for call in calls[:3]) <= MAX_CALL_US
    row = ["slowest call, µs", *map(number, slowest.values()), verdict(f"{MAX_CALL_US:,}", met)]
    return table(["", *calls, "target"], [row])
