"""Durable sets and saves beside writes, with the targets for them."""

import asyncio
import gc
import os
import re
import shutil
import statistics
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from time import perf_counter

from harness.programs import BENCH
from harness.runs import RUNS, measure
from harness.tables import SPEED_HEADER, Row, speed_row, table, verdict
from redis_server import wait_until
from zset import ZSet

from .boards import (
    CHECKPOINT_WRITES,
    SIZE,
    STEP,
    Rows,
    Workload,
    Writer,
    aof_server,
    cycle_through,
    fill_redis,
    open_zset,
    redis_writer,
    scratch_folder,
    sqlite_writer,
    until_compacted,
    wait_for_rewrite,
    zset_writer,
)

COMPACTIONS, THREADS, SAVES = 3, 16, 5
# Rows are made before they are timed, and used again if they run out. With so many for each member,
# few of them then write the score that it already has, which would not be logged.
MANY = 4 * SIZE

# The least speeds, and the longest pauses in ms.
UNSYNCED_VS_SQLITE, UNSYNCED_VS_REDIS, SYNCED_VS_SQLITE, THREADS_VS_ONE = 20, 15, 1.25, 5
RECOVERY_VS_REDIS = 3
MAX_WRITE, MAX_FRAME_LOSS, MAX_LOOP_STALL = 5, 2, 10


def pause_row(case: str, run: Callable[[], float], target: float) -> Row:
    """The least of some runs, which stop once the target is met, as in the section `pauses`."""
    figures = [run()]
    while len(figures) < RUNS and figures[-1] > target:
        figures.append(run())
    return [case, f"{min(figures):.1f}", "", "", "", verdict(f"{target:g}", min(figures) <= target)]


def microseconds(write: Writer, rows: Rows) -> float:
    start = perf_counter()
    write(rows)
    return (perf_counter() - start) * 1e6 / len(rows)


def medians(
    writers: Mapping[str, tuple[Writer, int]], workload: Workload, rounds: int
) -> dict[str, float]:
    """The writers take turns, each with its count of rows."""
    turns = [
        {name: microseconds(write, workload.writes(n)) for name, (write, n) in writers.items()}
        for _ in range(rounds)
    ]
    return {name: statistics.median(turn[name] for turn in turns) for name in writers}


def unsynced(workload: Workload) -> Iterator[Row]:
    rows = workload.writes(MANY)
    with scratch_folder() as folder, open_zset(folder, workload.first, sync=False) as board:
        write = zset_writer(board)
        start, count = perf_counter(), 0
        for some in until_compacted(board, rows, COMPACTIONS):
            write(some)
            count += len(some)
        ours = (perf_counter() - start) * 1e6 / count
    with (
        scratch_folder() as folder,
        sqlite_writer(folder, workload, "NORMAL") as sqlite,
        aof_server(folder) as (client, _),
    ):
        fill_redis(client, workload.first)
        writers = {"sqlite": (sqlite, CHECKPOINT_WRITES), "redis": (redis_writer(client), STEP)}
        peers = medians(writers, workload, RUNS)
    case = "`sync=False`, µs a write"
    yield speed_row(case, ours, "SQLite, `NORMAL`", peers["sqlite"], UNSYNCED_VS_SQLITE)
    yield speed_row(case, ours, "Redis, `everysec`", peers["redis"], UNSYNCED_VS_REDIS)


def synced(workload: Workload) -> Iterator[Row]:
    with (
        scratch_folder() as folder,
        open_zset(folder, workload.first, sync=True) as board,
        sqlite_writer(folder, workload, "FULL") as sqlite,
        ThreadPoolExecutor(THREADS) as pool,
    ):
        write = zset_writer(board)

        def in_threads(rows: Rows) -> None:
            list(pool.map(write, [rows[first::THREADS] for first in range(THREADS)]))

        writers = {"one": (write, 1000), "many": (in_threads, 8000), "sqlite": (sqlite, 1000)}
        one, many, theirs = medians(writers, workload, 5 * RUNS).values()
    yield speed_row("`sync=True`, µs a write", one, "SQLite, `FULL`", theirs, SYNCED_VS_SQLITE)
    yield speed_row(f"the same in {THREADS} threads", many, "one thread", one, THREADS_VS_ONE)


def recovery(workload: Workload) -> Iterator[Row]:
    rows, count = workload.writes(MANY), 0
    with scratch_folder() as folder:
        # The file that a compaction replaces is what a crash would have left just before.
        with open_zset(folder, workload.first, sync=False) as board:
            os.link(board.path, folder / "crashed")
            for some in until_compacted(board, rows, 1):
                zset_writer(board)(some)
                count += len(some)
        with aof_server(folder) as (client, _):
            fill_redis(client, workload.first)
            # The last rows may have come after the compaction, so Redis is spared them.
            for some in islice(cycle_through(rows), count // STEP - 1):
                pipeline = client.pipeline(transaction=False)
                redis_writer(pipeline)(some)
                pipeline.execute()
            wait_for_rewrite(client)

        def open_ours() -> float:
            path = shutil.copyfile(folder / "crashed", folder / "copy")
            os.sync()
            start = perf_counter()
            with ZSet.open(path) as opened:
                assert len(opened) == SIZE
                return (perf_counter() - start) * 1000

        def open_theirs() -> float:
            with aof_server(folder) as (client, log):
                wait_until(lambda: "Ready to accept" in log.read_text(), "Redis to load")
                assert client.zcard("board") == SIZE
                [seconds] = re.findall(r"DB loaded from append only file: (\S+)", log.read_text())
                return float(seconds) * 1000

        runs = [(open_ours(), open_theirs()) for _ in range(RUNS)]
    ours, theirs = map(statistics.median, zip(*runs, strict=True))
    case = f"opening after a crash and {count:,} writes, ms"
    yield speed_row(case, ours, "Redis", theirs, RECOVERY_VS_REDIS)


def slowest_write(first: Rows, rows: Rows) -> float:
    slowest = 0.0
    with scratch_folder() as folder, open_zset(folder, first, sync=False) as board:
        for some in until_compacted(board, rows, COMPACTIONS):
            for member, score in some:
                start = perf_counter()
                board[member] = score
                slowest = max(slowest, perf_counter() - start)
    return slowest * 1000


async def longest_stall(first: Rows, rows: Rows) -> float:
    """The longest turn of a loop that writes 100 scores in each, while a thread saves."""
    with scratch_folder() as folder:
        board = ZSet(first)
        saves = asyncio.get_running_loop().run_in_executor(
            None, lambda: [board.save(folder / "saved") for _ in range(SAVES)]
        )
        write, longest, last = zset_writer(board), 0.0, perf_counter()
        for some in cycle_through(rows, 100):
            write(some)
            await asyncio.sleep(0)
            now = perf_counter()
            longest, last = max(longest, now - last), now
            if saves.done():
                break
        await saves
    return longest * 1000


def pauses(workload: Workload) -> Iterator[Row]:
    given = workload.first, workload.writes(MANY)
    case = f"`sync=False`: the slowest write through {COMPACTIONS} compactions, ms"
    yield pause_row(case, lambda: slowest_write(*given), MAX_WRITE)
    case = "an asyncio loop that writes while a thread saves: its longest turn, ms"
    yield pause_row(case, lambda: asyncio.run(longest_stall(*given)), MAX_LOOP_STALL)


def most_lost_in_a_frame() -> float:
    with scratch_folder() as folder:
        command = ["lua5.4", str(BENCH / "durable/frame_loop.lua"), str(folder / "saved")]
        return measure({"Lua": command}, runs=1, N=SIZE)["Lua"]["most lost"]


def lua(_: Workload) -> Iterator[Row]:
    case = "a Lua frame loop that saves all the time: the most that a frame loses, ms"
    yield pause_row(case, most_lost_in_a_frame, MAX_FRAME_LOSS)


PARTS = {part.__name__: part for part in (unsynced, synced, recovery, pauses, lua)}


def durable(*parts: str) -> str:
    gc.disable()  # or its passes over the rows would be timed
    try:
        workload = Workload()
        rows = [row for name in parts or PARTS for row in PARTS[name](workload)]
    finally:
        gc.enable()
    return table(SPEED_HEADER, rows)
