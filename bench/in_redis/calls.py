"""Times the calls of sets in Redis beside the bare redis-py commands, on a server of its own.

Run it with tests/support on the PYTHONPATH. $REDIS_SERVER picks the server.
"""

import asyncio
import os
import random
import statistics
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import redis.asyncio
from redis_server import redis_server
from zset import ZSet
from zset.redis import AsyncRedisZSet, RedisZSet

SIZE, ROUNDS, TOP = 30_000, 15, 10**9
NAMES = [f"player:{number:07}" for number in range(SIZE)]
rng = random.Random(os.environ.get("SEED", "1"))

KINDS: dict[str, dict[str, Any]] = {
    "plain": {},
    "arrival": {"scores": int, "ties": "arrival"},
    "all": {"scores": int, "ties": "arrival", "payloads": str, "ttl": 86_400, "max_size": TOP},
}

ASYNC_TYPES = AsyncRedisZSet, redis.asyncio.Redis
Call = Callable[[Any, str], Any]  # of a set or a client, and a member


class Case(NamedTuple):
    label: str  # ours, and then the bare commands
    ours: Call
    bare: list[Call]
    count: int = 30  # calls a round


def score() -> int:
    return rng.randrange(TOP)


def spot() -> dict[str, float]:
    return {"lon": rng.uniform(10, 11.5), "lat": rng.uniform(50, 51.2)}


def hundred() -> list[str]:
    first = rng.randrange(SIZE - 100)
    return NAMES[first : first + 100]


def batch() -> dict[str, int]:
    return {name: score() for name in hundred()}


def zrange(r: Any, _: str) -> Any:
    return r.zrange("bare", 0, 9, withscores=True)


def zrank(r: Any, member: str) -> Any:
    return r.zrank("bare", member)


def zscore(r: Any, member: str) -> Any:
    return r.zscore("bare", member)


def zcount(r: Any, _: str) -> Any:
    return r.zcount("bare", 0, score())


def zincrby_each(r: Any, _: str) -> Any:
    pipeline = r.pipeline()
    for name in hundred():
        pipeline.zincrby("bare", 1, name)
    return pipeline.execute()


def geosearch(r: Any, **options: int) -> Any:
    circle = dict(zip(["longitude", "latitude"], spot().values(), strict=True), radius=5000)
    return r.geosearch("bare", **circle, sort="ASC", withdist=True, **options)


BOARD = [
    Case("`get`/ZSCORE", lambda z, m: z.get(m), [zscore]),
    Case("`add`/ZADD", lambda z, m: z.add(m, score()), [lambda r, m: r.zadd("bare", {m: score()})]),
    Case("`incr`/ZINCRBY", lambda z, m: z.incr(m, 3), [lambda r, m: r.zincrby("bare", 3, m)]),
    Case("`rank`/ZRANK", lambda z, m: z.rank(m), [zrank]),
    Case("shared `rank`/ZSCORE, ZCOUNT", lambda z, m: z.rank(m, shared=True), [zscore, zcount]),
    Case("`standings(10)`/ZRANGE", lambda z, _: z.standings(10), [zrange]),
    Case("`page(10)`/ZRANGE", lambda z, _: z.page(10), [zrange]),
    Case("`around`/ZRANK, ZRANGE", lambda z, m: z.around(m, 5), [zrank, zrange]),
    Case(
        "`range_by_score`, 10/ZRANGEBYSCORE",
        lambda z, _: z.range_by_score(min=score(), limit=10),
        [lambda r, _: r.zrangebyscore("bare", score(), "inf", 0, 10, withscores=True)],
    ),
    Case("`count_by_score`/ZCOUNT", lambda z, _: z.count_by_score(0, score()), [zcount]),
    Case(
        "`sample(10)`/ZRANDMEMBER",
        lambda z, _: z.sample(10),
        [lambda r, _: r.zrandmember("bare", 10, withscores=True)],
    ),
    Case(
        "`add_many`, 100/ZADD",
        lambda z, _: z.add_many(batch()),
        [lambda r, _: r.zadd("bare", batch())],
        4,
    ),
    Case("`incr_many`, 100/MULTI, ZINCRBY", lambda z, _: z.incr_many(hundred()), [zincrby_each], 4),
    Case(
        "`get_many`, 100/ZMSCORE",
        lambda z, _: z.get_many(hundred()),
        [lambda r, _: r.zmscore("bare", hundred())],
        4,
    ),
    Case("`discard`/ZREM", lambda z, m: z.discard(m), [lambda r, m: r.zrem("bare", m)]),
    Case("`pop_min`/ZPOPMIN", lambda z, _: z.pop_min(), [lambda r, _: r.zpopmin("bare")]),
    Case(
        "`pop_by_score`, 10/ZPOPMIN",
        lambda z, _: z.pop_by_score(limit=10),
        [lambda r, _: r.zpopmin("bare", 10)],
    ),
]
WORDS = [
    Case(
        "`range_by_lex`, 10/ZRANGEBYLEX",
        lambda z, m: z.range_by_lex(min=m, limit=10),
        [lambda r, m: r.zrangebylex("bare", f"[{m}", "+", 0, 10)],
    ),
    Case(
        "`count_by_lex`/ZLEXCOUNT",
        lambda z, m: z.count_by_lex(min=m),
        [lambda r, m: r.zlexcount("bare", f"[{m}", "+")],
    ),
]
PLACES = [
    Case(
        "`geo_add`/GEOADD",
        lambda z, m: z.geo_add(m, **spot()),
        [lambda r, m: r.geoadd("bare", (*spot().values(), m))],
    ),
    Case(
        "`geo_distance`/GEODIST",
        lambda z, m: z.geo_distance(m, NAMES[0]),
        [lambda r, m: r.geodist("bare", m, NAMES[0])],
    ),
    Case(
        "`geo_search`, 5 km/GEOSEARCH",
        lambda z, _: z.geo_search(radius=5000, **spot()),
        [lambda r, _: geosearch(r)],
        4,
    ),
    Case(
        "the same, nearest 10/GEOSEARCH",
        lambda z, _: z.geo_search(radius=5000, limit=10, **spot()),
        [lambda r, _: geosearch(r, count=10)],
        4,
    ),
]


async def time_round(target: Any, calls: list[Call], count: int) -> float:
    """Microseconds a member."""
    names, is_async = rng.sample(NAMES, count), isinstance(target, ASYNC_TYPES)
    start = perf_counter()
    for name in names:
        for call in calls:
            if is_async:
                await call(target, name)
            else:
                call(target, name)
    return (perf_counter() - start) / count * 1e6


async def compare(
    cases: list[Case], local: ZSet, client: Any, async_client: Any, **more: str
) -> None:
    """Prints the bare time, and for each kind of set the median of its rounds' ratios to that."""
    client.flushall()
    client.zadd("bare", dict(local.items()))
    sets: dict[str, Any] = {
        kind: RedisZSet(client, kind, **(options | more if options else {}))
        for kind, options in KINDS.items()
    }
    for z in sets.values():
        z.upload(local)
    sets["async"] = AsyncRedisZSet(async_client, "async")
    await sets["async"].upload(local)
    for case in cases:
        figures: dict[str, list[float]] = {name: [] for name in ["bare", *sets]}
        for _ in range(ROUNDS):
            figures["bare"].append(bare := await time_round(client, case.bare, case.count))
            for kind, z in sets.items():
                if kind == "async":
                    bare = await time_round(async_client, case.bare, case.count)
                figures[kind].append(await time_round(z, [case.ours], case.count) / bare)
        for name, each in figures.items():
            print(f"{case.label}/{name}\t{statistics.median(each)}")


async def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # which the server inherits
    places = ZSet()
    for name in NAMES:
        places.geo_add(name, **spot())
    with redis_server() as path:
        options = {"unix_socket_path": path, "decode_responses": True}
        async with redis.asyncio.Redis(**options) as async_client:
            clients = redis.Redis(**options), async_client
            await compare(BOARD, ZSet((name, score()) for name in NAMES), *clients)
            await compare(WORDS, ZSet(dict.fromkeys(NAMES, 0)), *clients, ties="member")
            await compare(PLACES, places, *clients)


if __name__ == "__main__":
    asyncio.run(main())
