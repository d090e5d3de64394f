"""Sets in Redis beside the bare commands, with the targets for them."""

from harness.programs import CURRENT, python_program
from harness.runs import measure
from harness.tables import number, table, times, verdict

# For each kind of set, its heading and its targets: for a single call, and for a batch.
KINDS = {
    "plain": ("plain", 1.2, 1.2),
    "async": ("plain, asyncio", 1.2, 1.2),
    "arrival": ("integers, arrival", 2, 4),
    "all": ("also payloads, ttl, cap", 2, 4),
}

# redis-py uses hiredis if it can import it.
WITHOUT_HIREDIS = (
    "import runpy, sys; sys.modules['hiredis'] = None\n"
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)


def single_calls(with_hiredis: bool) -> str:
    program = python_program("in_redis/calls.py")
    if not with_hiredis:
        program = [*program[:-1], "-c", WITHOUT_HIREDIS, program[-1]]
    figures = measure({CURRENT: program}, long_run=10)[CURRENT]
    labels = [label.removesuffix("/bare") for label in figures if label.endswith("/bare")]
    rows = [[*label.split("/"), number(figures[f"{label}/bare"])] for label in labels]
    targets = ["target", "", ""]
    for kind, (_, single, batch) in KINDS.items():
        ratios = [figures[f"{label}/{kind}"] for label in labels]
        limits = [batch if "_many" in label else single for label in labels]
        for row, ratio, limit in zip(rows, ratios, limits, strict=True):
            row.append(times(ratio) if ratio <= limit else f"**{times(ratio)}**")
        target = f"{single}×" if single == batch else f"{single}×, batches {batch}×"
        targets.append(verdict(target, all(map(float.__le__, ratios, limits))))
    parser = "with hiredis" if with_hiredis else "with redis-py's own parser"
    headings = (heading for heading, _, _ in KINDS.values())
    return table([parser, "bare commands", "bare, µs", *headings], [*rows, targets])


def whole_sets() -> str:
    kinds = "plain", "arrival"
    program = python_program("in_redis/whole_sets.py")
    figures = measure({kind: [*program, kind] for kind in ("bare", *kinds)}, runs=1, N=500_000)
    rows = (
        [*label.split("/"), number(bare), *(times(figures[kind][label] / bare) for kind in kinds)]
        for label, bare in figures["bare"].items()
    )
    headings = (KINDS[kind][0] for kind in kinds)
    return table(["500,000 members", "bare command", "time of the", "bare, ms", *headings], rows)


PARTS = {
    "calls": lambda: single_calls(False),
    "hiredis": lambda: single_calls(True),
    "whole": whole_sets,
}


def redis() -> str:
    return "\n".join(part() for part in PARTS.values())
