"""One board of a million players in a durable set, in SQLite and in Redis, and the writes to it."""

import os
import random
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path

from harness.programs import WORK
from harness.runs import MILLION
from redis import Redis
from redis_server import redis_server, wait_until
from zset import ZSet

SIZE, STEP = MILLION, 10_000
# A write logs three pages: the table's, and the index's for each of the two scores.
WAL_PAGES = 100_000
CHECKPOINT_WRITES = WAL_PAGES // 3

Rows = list[tuple[str, float]]
Writer = Callable[[Rows], None]


class Workload:
    """Every player's first score, and then new scores for players at random."""

    def __init__(self) -> None:
        self._rng = random.Random(os.environ.get("SEED", "1"))
        self._players = self._rng.sample(range(SIZE), SIZE)
        self.first = self._rows(self._players)

    def _rows(self, players: list[int]) -> Rows:
        return [(f"player:{n:07}", self._rng.random() * 1e9 // 1) for n in players]

    def writes(self, count: int) -> Rows:
        return self._rows(self._rng.choices(self._players, k=count))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """On the build's disk, since the system's temporary folder may be in memory."""
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        yield Path(folder)


def open_zset(folder: Path, rows: Rows, *, sync: bool) -> ZSet[str, float]:
    ZSet(rows).save(folder / "board.zset")
    return ZSet.open(folder / "board.zset", sync=sync)


def zset_writer(board: ZSet[str, float]) -> Writer:
    def write(rows: Rows) -> None:
        for member, score in rows:
            board[member] = score

    return write


def cycle_through(rows: Rows, step: int = STEP) -> Iterator[Rows]:
    for start in cycle(range(0, len(rows), step)):
        yield rows[start : start + step]


def until_compacted(board: ZSet[str, float], rows: Rows, compactions: int) -> Iterator[Rows]:
    """Some rows at a time, until the board's file has been replaced that many times."""
    inode = os.stat(board.path).st_ino
    for some in cycle_through(rows):
        yield some
        compactions -= inode != (inode := os.stat(board.path).st_ino)
        if not compactions:
            return


@contextmanager
def sqlite_writer(folder: Path, workload: Workload, synchronous: str) -> Iterator[Writer]:
    """The fastest settings found. The connection keeps its lock, as a durable set does."""
    upsert = "INSERT INTO board VALUES (?, ?) ON CONFLICT DO UPDATE SET score = excluded.score"
    with closing(sqlite3.connect(folder / "board.db", isolation_level=None)) as database:
        cursor = database.cursor()
        cursor.executescript("""
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA cache_size = -1000000;
            CREATE TABLE board (member TEXT PRIMARY KEY, score REAL NOT NULL) WITHOUT ROWID;
            BEGIN;
        """)
        cursor.executemany(upsert, sorted(workload.first))
        cursor.execute("CREATE INDEX by_score ON board (score)")
        cursor.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA wal_autocheckpoint = {WAL_PAGES};
            PRAGMA synchronous = OFF;
        """)

        def write(rows: Rows) -> None:
            for row in rows:
                cursor.execute(upsert, row)

        # A log that has reached its full size is overwritten, which is quicker than appending.
        write(workload.writes(CHECKPOINT_WRITES))
        os.sync()
        cursor.execute(f"PRAGMA synchronous = {synchronous}")
        yield write


@contextmanager
def aof_server(folder: Path) -> Iterator[tuple[Redis, Path]]:
    """A client and the log of a server that is killed afterwards."""
    options = ["--dir", folder, "--appendonly", "yes", "--appendfsync", "everysec"]
    with (
        redis_server(*options) as socket,
        Redis(
            unix_socket_path=socket, socket_timeout=None, single_connection_client=True
        ) as client,
    ):
        yield client, Path(socket).with_name("redis.log")


def wait_for_rewrite(client: Redis) -> None:
    def is_idle() -> bool:
        state = client.info("persistence")
        return not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

    wait_until(is_idle, "Redis to rewrite its file")


def fill_redis(client: Redis, rows: Rows) -> None:
    """Leaves the rows in a snapshot, with no log after it."""
    for start in range(0, len(rows), 10_000):
        client.zadd("board", dict(rows[start : start + 10_000]))
    wait_for_rewrite(client)
    client.bgrewriteaof()
    wait_for_rewrite(client)


def redis_writer(client: Redis) -> Writer:
    def write(rows: Rows) -> None:
        for member, score in rows:
            client.execute_command("ZADD", "board", score, member)

    return write
