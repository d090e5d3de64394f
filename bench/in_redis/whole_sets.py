"""Times calls on a whole large set in Redis, beside the bare redis-py commands.

Run it as calls.py is run. $N is the size. The argument is "bare", or a kind of set in calls.py.
"""

import os
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import redis
from calls import KINDS, score
from redis_server import redis_server
from zset.redis import RedisZSet

SIZE = int(os.environ.get("N", "500000"))


def report(label: str, client: Any, call: Callable[[], Any]) -> None:
    """Prints the milliseconds that the caller waits, and those that the server works."""

    def server_seconds() -> float:
        return sum(client.info("cpu")[f"used_cpu_{mode}_main_thread"] for mode in ("sys", "user"))

    busy, start = server_seconds(), perf_counter()
    call()
    print(f"{label}/caller\t{(perf_counter() - start) * 1000}")
    print(f"{label}/server\t{(server_seconds() - busy) * 1000}")


def main(kind: str) -> None:
    entries = {f"player:{number:07}": score() for number in range(SIZE)}
    with redis_server() as path:
        r = redis.Redis(unix_socket_path=path, decode_responses=True, socket_timeout=None)
        z = None if kind == "bare" else RedisZSet(r, "z", **KINDS[kind])
        calls = {
            "`add_many`/ZADD": (lambda: z.add_many(entries), lambda: r.zadd("z", entries)),
            "`download`/ZRANGE": (
                lambda: z.download(),
                lambda: r.zrange("z", 0, -1, withscores=True),
            ),
            "`pop_by_score`/ZPOPMIN": (lambda: z.pop_by_score(), lambda: r.zpopmin("z", SIZE)),
        }
        for label, (ours, bare) in calls.items():
            report(label, r, bare if z is None else ours)


if __name__ == "__main__":
    main(sys.argv[1])
