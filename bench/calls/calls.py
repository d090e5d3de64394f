"""calls.c in Python."""

import os
import random
from collections.abc import Callable
from time import perf_counter_ns

import zset
from zset import ZSet

size = int(os.environ["N"])
rng = random.Random(os.environ.get("SEED", "1"))


def players(first: int) -> list[tuple[str, int]]:
    numbers = rng.sample(range(first, first + size), size)
    return [(f"player:{number:07}", rng.randrange(10**9)) for number in numbers]


def anywhere() -> dict[str, float]:
    return {"lon": rng.uniform(0, 10), "lat": rng.uniform(45, 55)}


board, other, words, places = ZSet(), ZSet(players(size // 2)), ZSet(), ZSet()
for member, score in players(0):
    board[member], words[member] = score, 0
    places.geo_add(member, **anywhere())

TIMES = 20_000
names = [name for name, _ in board.sample(TIMES, replace=True, seed=1)]
ranks = [rng.randrange(size) for _ in range(TIMES)]
points = [anywhere() for _ in range(TIMES)]
cursor = None


def page(_: int) -> None:
    global cursor
    cursor = words.page(10, after=cursor)[1]


def time_call(name: str, call: Callable[[int], object], per: int = 1) -> None:
    times = 1 + 1_000_000 // per if per > 1 else TIMES
    start = perf_counter_ns()
    for i in range(times):
        call(i)
    print(f"{name}\t{(perf_counter_ns() - start) / times / per}")


time_call("shared rank", lambda i: board.rank(names[i], shared=True))
time_call("standings, 10", lambda i: board.standings(10, offset=ranks[i], shared=True))
time_call("around, 11", lambda i: board.around(names[i], 5, shared=True))
time_call("page, 10", page)
time_call("prefix, 10", lambda i: words.range_by_lex(prefix=names[i][:-1], limit=10))
time_call("sample, 10", lambda i: board.sample(10, seed=i))
friends = [rng.choices(names, k=50) for _ in range(TIMES)]
time_call("subset, 50", lambda i: board.subset(friends[i]))
time_call("radius, 2 km", lambda i: places.geo_search(**points[i], radius=2000))
time_call("nearest, 10", lambda i: places.geo_search(**points[i], limit=10))
time_call("union", lambda _: zset.union([board, other]), size)
time_call("intersection", lambda _: zset.intersection([board, other]), size)
time_call("copy", lambda _: board.copy(), size)
time_call("serialize and back", lambda _: ZSet.deserialize(board.serialize()), size)
