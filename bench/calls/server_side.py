"""Whole-set calls from Python, beside the time that a Redis server itself spends on them."""

import os
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter_ns
from typing import Any

import zset
from harness.runs import RUNS
from harness.tables import Row, number, table, times
from redis import Redis
from redis_server import redis_server
from zset import ZSet

rng = random.Random(os.environ.get("SEED", "1"))


def compare(
    name: str, client: Redis, commands: Sequence[Sequence[Any]], calls: Sequence[Callable[[], Any]]
) -> Row:
    """Microseconds a call: Redis's by INFO commandstats, which leaves out the network."""
    theirs, ours = [], []
    for _ in range(RUNS):
        client.delete("result")
        client.config_resetstat()
        replies = [client.execute_command(*command) for command in commands]
        theirs.append(client.info("commandstats")[f"cmdstat_{commands[0][0]}"]["usec"])
        start = perf_counter_ns()
        results = [call() for call in calls]
        ours.append((perf_counter_ns() - start) / 1000)
        sizes = [len(results.pop(0)) for _ in calls]
        expected = [len(r) if isinstance(r, list) else client.zcard("result") for r in replies]
        if sizes != expected:
            raise SystemExit(f"{name}: Redis and libzset gave different answers")
    redis_time, our_time = (statistics.median(runs) / len(calls) for runs in (theirs, ours))
    found = f"{statistics.mean(sizes):,.0f}"
    return [name, found, number(redis_time), number(our_time), times(redis_time / our_time)]


def shared(client: Redis, key: str, local: ZSet[str, float]) -> ZSet[str, float]:
    """Gives Redis the members in random order, as they reached the local set."""
    entries = local.sample(len(local), seed=1)
    for start in range(0, len(entries), 10_000):
        client.zadd(key, dict(entries[start : start + 10_000]))
    return local


def players(first: int, count: int) -> ZSet[str, float]:
    board = ZSet()
    for each in rng.sample(range(first, first + count), count):
        board[f"player:{each:07}"] = rng.randrange(10**9)
    return board


def algebra(client: Redis) -> Iterator[Row]:
    sets = [shared(client, key, players(n, 500_000)) for key, n in (("a", 0), ("b", 250_000))]
    for call, command in (
        (zset.union, "zunionstore"),
        (zset.intersection, "zinterstore"),
        (zset.difference, "zdiffstore"),
    ):
        yield compare(
            call.__name__, client, [[command, "result", 2, "a", "b"]], [partial(call, sets)]
        )


def radius(client: Redis, degrees: float, searches: int) -> Row:
    def anywhere() -> tuple[float, float]:
        return rng.uniform(0, degrees), rng.uniform(40, 40 + degrees)

    places = ZSet()
    for each in range(1_000_000):
        lon, lat = anywhere()
        places.geo_add(f"place:{each:07}", lon=lon, lat=lat)
    shared(client, "places", places)
    centres = [anywhere() for _ in range(searches)]
    shape = ("BYRADIUS", 5, "km", "ASC", "WITHDIST")
    return compare(
        f"5 km radius, 1M places in {degrees}° by {degrees}°",
        client,
        [["geosearch", "places", "FROMLONLAT", *centre, *shape] for centre in centres],
        [partial(places.geo_search, lon=x, lat=y, radius=5, unit="km") for x, y in centres],
    )


def restore(client: Redis) -> Row:
    snapshot = shared(client, "board", players(0, 1_000_000)).serialize()
    command = ["restore", "result", 0, client.dump("board")]
    return compare(
        "load, against RESTORE", client, [command], [partial(ZSet.deserialize, snapshot)]
    )


def server_side() -> str:
    with redis_server() as socket:
        client = Redis(unix_socket_path=str(socket), socket_timeout=None)
        rows = list(algebra(client))
        # The densest case gets fewer searches, since redis-py is slow to parse its long replies.
        rows += [radius(client, *case) for case in ((40, 1000), (10, 1000), (2, 100))]
        rows.append(restore(client))
    return table(["", "members found", "Redis, µs", "libzset, µs", "speed"], rows)
