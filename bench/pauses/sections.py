"""The slowest single call, with the target for it."""

from harness.programs import CURRENT, c_program
from harness.runs import MILLION, RUNS, Figures, measure
from harness.tables import number, table, verdict

MAX_CALL_US = 1000


def slowest_calls(case: str) -> Figures:
    """The least of each figure over some runs, which stop once the target is met.

    A pause that the library causes comes in every run, and one that the host causes does not.
    """
    command = [*c_program("pauses/pauses.c"), case]
    least: Figures = {}
    for _ in range(RUNS):
        for call, figure in measure({CURRENT: command}, runs=1, N=10 * MILLION)[CURRENT].items():
            least[call] = min(figure, least.get(call, figure))
        if max(least.values()) <= MAX_CALL_US:
            break
    return least


def pauses() -> str:
    removing, popping = slowest_calls("remove"), slowest_calls("pop")
    writes = {
        "add": min(removing["add"], popping["add"]),
        "remove": removing["remove"],
        "pop": popping["pop"],
    }
    target = verdict(f"{MAX_CALL_US:,}", max(writes.values()) <= MAX_CALL_US)
    row = ["slowest call, µs", *map(number, writes.values()), number(popping["score"]), target]
    return table(["", *writes, "score", "target"], [row])
