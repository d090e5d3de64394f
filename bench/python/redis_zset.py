"""Times RedisZSet beside the bare redis-py command, on a server of its own.

Run it with tests/support on the PYTHONPATH. $REDIS_SERVER picks the server.
"""

import itertools
import operator
import random
import statistics
import time

import redis
from redis_server import redis_server
from zset import ZSet
from zset.redis import RedisZSet

SIZE, ROUNDS = 200_000, 41
NAMES = [f"player:{number:07}" for number in range(SIZE)]
rng = random.Random(1)


def compare(label, ours, bare, calls=100):
    """Alternates rounds of both, each call on a random member, and prints the medians."""
    times = {ours: [], bare: []}
    for call in itertools.islice(itertools.cycle(times), 2 * (ROUNDS if calls > 1 else 3)):
        names = rng.sample(NAMES, calls)
        start = time.perf_counter()
        for name in names:
            call(name)
        times[call].append((time.perf_counter() - start) / calls * 1e6)
    mine, theirs = map(statistics.median, times.values())
    ratio = statistics.median(map(operator.truediv, *times.values()))
    print(f"| {label} | {mine:,.0f} | {theirs:,.0f} | {ratio:.2f} |")


def board_calls(r):
    local, z, roll = ZSet((name, rng.random()) for name in NAMES), RedisZSet(r, "z"), rng.random
    z.upload(local)

    def batch():
        return {name: roll() for name in NAMES[:100]}

    def pipelined_zadd(_):
        entries, pipeline = local.items(), r.pipeline(transaction=False).delete("z")
        for first in range(0, SIZE, 1000):
            pipeline.zadd("z", dict(entries[first : first + 1000]))
        pipeline.execute()

    def ten(start):
        return r.zrange("z", start, start + 9, withscores=True)

    def ten_by_score(offset):
        return r.zrangebyscore("z", 0.5, 1, offset, 10, withscores=True)

    compare("`z[m]` | ZSCORE", z.__getitem__, lambda m: r.zscore("z", m))
    compare(
        "`z[m] = s` | ZADD", lambda m: z.__setitem__(m, roll()), lambda m: r.zadd("z", {m: roll()})
    )
    compare("`add` | ZADD", lambda m: z.add(m, roll()), lambda m: r.zadd("z", {m: roll()}))
    compare("`incr` | ZINCRBY", lambda m: z.incr(m, 1e-3), lambda m: r.zincrby("z", 1e-3, m))
    compare(
        "`add_many`, 100 | ZADD", lambda _: z.add_many(batch()), lambda _: r.zadd("z", batch()), 50
    )
    compare(
        "`get_many`, 100 | ZMSCORE",
        lambda _: z.get_many(NAMES[:100]),
        lambda _: r.zmscore("z", NAMES[:100]),
        50,
    )
    compare("`rank` | ZRANK", z.rank, lambda m: r.zrank("z", m))
    compare(
        "shared `rank` | ZSCORE, ZCOUNT",
        lambda m: z.rank(m, shared=True),
        lambda m: r.zcount("z", "-inf", f"({r.zscore('z', m)}"),
    )
    compare("`items()[:10]` | ZRANGE", lambda _: z.items()[:10], lambda _: ten(0))
    compare("`standings(10)` | ZRANGE", lambda _: z.standings(10), lambda _: ten(0))
    compare("`page(10)` | ZRANGE", lambda _: z.page(10), lambda _: ten(0))
    compare("`around` | ZRANK, ZRANGE", lambda m: z.around(m, 5), lambda m: ten(r.zrank("z", m)))
    compare(
        "`range_by_score`, 10 | ZRANGEBYSCORE",
        lambda _: z.range_by_score(0.5, 1, limit=10),
        lambda _: ten_by_score(0),
    )
    compare(
        "the same, offset 100 | ZRANGEBYSCORE",
        lambda _: z.range_by_score(0.5, 1, offset=100, limit=10),
        lambda _: ten_by_score(100),
    )
    compare(
        "`count_by_score` | ZCOUNT",
        lambda _: z.count_by_score(0.2, 0.7),
        lambda _: r.zcount("z", 0.2, 0.7),
    )
    compare(
        "`sample(10)` | ZRANDMEMBER",
        lambda _: z.sample(10),
        lambda _: r.zrandmember("z", 10, withscores=True),
    )
    compare("`discard` | ZREM", z.discard, lambda m: r.zrem("z", m))
    compare("`pop_min` | ZPOPMIN", lambda _: z.pop_min(), lambda _: r.zpopmin("z"))
    compare(
        "`pop_by_score`, 10 | ZPOPMIN",
        lambda _: z.pop_by_score(limit=10),
        lambda _: r.zpopmin("z", 10),
        100,
    )
    compare("`upload` | DEL, pipelined ZADD", lambda _: z.upload(local), pipelined_zadd, 1)
    compare(
        "`download` | ZRANGE",
        lambda _: z.download(),
        lambda _: r.zrange("z", 0, -1, withscores=True),
        1,
    )


def lex_calls(r):
    z = RedisZSet(r, "words")
    z.upload(ZSet(dict.fromkeys(NAMES, 0)))
    compare(
        "`range_by_lex`, 10 | ZRANGE BYLEX",
        lambda m: z.range_by_lex(min=m, limit=10),
        lambda m: r.zrangebylex("words", f"[{m}", "+", 0, 10),
    )
    compare(
        "`count_by_lex` | ZLEXCOUNT",
        lambda m: z.count_by_lex(min=m),
        lambda m: r.zlexcount("words", f"[{m}", "+"),
    )


def geo_calls(r):
    def spot():
        return rng.uniform(10, 14), rng.uniform(50, 53)

    def keywords():
        return dict(zip(("lon", "lat"), spot(), strict=True))

    def geosearch(**options):
        lon, lat = spot()
        return r.geosearch(
            "g", longitude=lon, latitude=lat, radius=5000, sort="ASC", withdist=True, **options
        )

    local, z = ZSet(), RedisZSet(r, "g")
    for name in NAMES:
        local.geo_add(name, **keywords())
    z.upload(local)
    compare(
        "`geo_add` | GEOADD",
        lambda m: z.geo_add(m, **keywords()),
        lambda m: r.geoadd("g", (*spot(), m)),
    )
    compare("`geo_position` | GEOPOS", z.geo_position, lambda m: r.geopos("g", m))
    compare(
        "`geo_distance` | GEODIST",
        lambda m: z.geo_distance(m, NAMES[0]),
        lambda m: r.geodist("g", m, NAMES[0]),
    )
    compare(
        "`geo_search`, 5 km | GEOSEARCH",
        lambda _: z.geo_search(radius=5000, **keywords()),
        lambda _: geosearch(),
        30,
    )
    compare(
        "the same, nearest 10 | GEOSEARCH",
        lambda _: z.geo_search(radius=5000, limit=10, **keywords()),
        lambda _: geosearch(count=10),
        30,
    )


def main():
    with redis_server() as path, redis.Redis(unix_socket_path=path, decode_responses=True) as r:
        print(f"Redis {r.info()['redis_version']}, redis-py {redis.__version__}\n")
        print("| call | bare command | RedisZSet, µs | bare, µs | ratio |")
        print("| --- | --- | --- | --- | --- |")
        for calls in board_calls, lex_calls, geo_calls:
            calls(r)


if __name__ == "__main__":
    main()
