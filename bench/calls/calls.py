"""calls.c in Python."""

import os
import random
from collections.abc import Callable
from time import perf_counter_ns

import numpy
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
named, ids = ZSet(payloads=str, ttl=3600), ZSet(members=int)
for number, (member, score) in enumerate(players(0)):
    board[member], words[member] = score, 0
    places.geo_add(member, **anywhere())
    named.add(member, score, payload=member)
    ids[number] = score
named.sum_by_rank()  # which makes it keep totals

TIMES = 20_000
names = [name for name, _ in board.sample(TIMES, replace=True, seed=1)]
ranks = [rng.randrange(size) for _ in range(TIMES)]
points = [anywhere() for _ in range(TIMES)]
bounds = [rng.randrange(10**9) for _ in range(TIMES)]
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
time_call("cursor and page before, 10", lambda i: board.page(10, before=board.cursor(names[i])))
time_call("dense rank", lambda i: named.rank(names[i], dense=True))
time_call("sum by score", lambda i: named.sum_by_score(0, bounds[i]))
time_call("sum by rank", lambda i: named.sum_by_rank(0, ranks[i]))
time_call("weighted sample, 10", lambda i: named.sample(10, weighted=True, seed=i))
time_call("get payload", lambda i: named.get_payload(names[i]))
time_call("set payload", lambda i: named.set_payload(names[i], names[i]))
time_call("get ttl", lambda i: named.get_ttl(names[i]))
time_call("set ttl", lambda i: named.set_ttl(names[i], 3600 + ranks[i]))
time_call("union", lambda _: zset.union([board, other]), size)
time_call("intersection", lambda _: zset.intersection([board, other]), size)
time_call("copy", lambda _: board.copy(), size)
time_call("serialize and back", lambda _: ZSet.deserialize(board.serialize()), size)


class Batch:
    """A slice of the columns that were drawn."""

    def __init__(self, rows: slice) -> None:
        self.names, self.ids = names[rows], numpy.array(ranks[rows])
        self.lons, self.lats = ([point[axis] for point in points[rows]] for axis in ("lon", "lat"))
        self.scores, self.out = numpy.array(self.lons), numpy.empty_like(self.ids)


def time_batch(name: str, call: Callable[[Batch, Batch], object]) -> None:
    """`call` gets the next batch, and one at random."""
    for count in 10, 1000:
        batches = [Batch(slice(start, start + count)) for start in range(0, TIMES, count)]
        turns = [(batch, rng.choice(batches)) for _ in range(50) for batch in batches]
        start = perf_counter_ns()
        for batch, other in turns:
            call(batch, other)
        print(f"{name}, {count}\t{(perf_counter_ns() - start) / len(turns) / count}")


time_batch("get many", lambda b, _: board.get_many(b.names))
time_batch("rank many", lambda b, _: board.rank_many(b.names))
time_batch("incr many", lambda b, _: board.incr_many(b.names))
time_batch(
    "remove and add many",
    lambda b, _: (board.discard_many(b.names), board.add_many(b.names, b.lons)),
)
time_batch("geo add many", lambda b, to: places.geo_add_many(b.names, to.lons, to.lats))
time_batch("rank an array of ids", lambda b, _: ids.rank_many(b.ids, out=b.out))
time_batch("from arrays", lambda b, _: ZSet.from_arrays(b.ids, b.scores))
