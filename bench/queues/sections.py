"""The delay queues beside 1.0's, one on SQLite and arq, with their targets."""

from harness.programs import BUILD, CURRENT, RELEASE, both_versions, python_program
from harness.runs import MILLION, measure
from harness.tables import number, table, times, verdict
from redis_server import redis_server

MIN_RATE, MIN_OVER_SQLITE, MIN_OVER_ARQ = 300_000, 10, 2


def rate(figure: float) -> str:
    return number(round(figure, -3 if figure >= 100_000 else -2))


def throughput() -> str:
    def command(case: str, version: str = CURRENT) -> list:
        return [*python_program("queues/throughput.py", version), case, BUILD]

    contenders = {case: command(case) for case in ("get", "memory", "file", "sqlite")}
    found = measure(contenders | {RELEASE: command("get", RELEASE)}, N=MILLION, long_run=30)
    rates = {name: figures["rate"] for name, figures in found.items()}
    least, over_sqlite = min(MIN_RATE, rates[RELEASE]), rates["file"] / rates["sqlite"]
    rows = {
        RELEASE: ("1.0: `put`, `get`", ""),
        "get": ("`put`, `get`", ""),
        "memory": ("`put`, `reserve`, `ack`", verdict(rate(least), rates["memory"] >= least)),
        "sqlite": ("the same on SQLite", ""),
        "file": (
            "the same in a file, `sync=False`",
            f"{times(over_sqlite)} SQLite; "
            + verdict(f"{MIN_OVER_SQLITE}×", over_sqlite >= MIN_OVER_SQLITE),
        ),
    }

    def lookups(name: str) -> list[str]:
        return [number(found[name][c]) if c in found[name] else "" for c in ("peek", "due_at")]

    return table(
        ["", "jobs a second", "`peek`, µs", "`due_at`, µs", "target"],
        ([label, rate(rates[name]), *lookups(name), goal] for name, (label, goal) in rows.items()),
    )


def waiting() -> str:
    found = measure(both_versions("queues/waiting.py"), long_run=30)

    def row(kind: str, consumers: int) -> list[str]:
        cells = [f"`{kind}`", str(consumers)]
        for figure, show in ("rate", rate), ("median", "{:.2f}".format), ("tail", "{:.2f}".format):
            now, then = (found[v][f"{kind} {consumers} {figure}"] for v in (CURRENT, RELEASE))
            cells.append(f"{show(now)} ({show(then)})")
        return cells

    return table(
        ["queue", "consumers", "jobs a second (1.0's)", "late: median, ms", "99th percentile, ms"],
        (row(kind, count) for kind in ("DelayQueue", "AsyncDelayQueue") for count in (1, 4, 100)),
    )


def in_redis() -> str:
    cases = {"arq": "arq", "async": "`AsyncRedisDelayQueue`", "blocking": "`RedisDelayQueue`"}
    rows = []
    for at_once in "1", "10":
        with redis_server() as path:
            program = python_program("queues/in_redis.py")
            contenders = {case: [*program, case, path, at_once] for case in cases}
            contenders["arq"] = ["env", f"PYTHONPATH={BUILD}/clients/arq", *contenders["arq"]]
            found = measure(contenders, runs=1)
        for case, name in cases.items():
            ratio = found[case]["both"] / found["arq"]["both"]
            goal = f"{times(ratio)} arq; {verdict(f'{MIN_OVER_ARQ}×', ratio >= MIN_OVER_ARQ)}"
            rates = map(rate, found[case].values())
            rows.append([name, at_once, *rates, "" if case == "arq" else goal])
    return table(["in Redis", "at once", "put, a second", "done", "put and done", "target"], rows)


PARTS = {"throughput": throughput, "waiting": waiting, "redis": in_redis}


def queues() -> str:
    return "\n".join(part() for part in PARTS.values())
