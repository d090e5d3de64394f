"""What mypy must make of the stubs. test_stubs.py checks this file, and never runs it.

A line that must be an error is marked as ignored: under --strict, a needless mark is an error too.
"""

import random
from array import array
from collections.abc import MutableMapping
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import zset
from typing_extensions import assert_type
from zset import Outcome, ZSet
from zset.queue import DelayQueue

board = ZSet()
ids = ZSet(members=int, scores=int)
assert_type(board, ZSet[str, float])
assert_type(ids, ZSet[int, int])
assert_type(ZSet({"tom": 90}, descending=True), ZSet[str, float])
assert_type(ZSet([("tom", 90)], scores=int), ZSet[str, int])
assert_type(ZSet({7: 90}, members=int), ZSet[int, float])
assert_type(ZSet(members=bytes, scores=float), ZSet[bytes, float])
assert_type(ZSet.load(Path("board")), ZSet[str, float])
assert_type(ZSet.load("board", members=bytes), ZSet[bytes, float])
assert_type(ZSet[int, int].deserialize(b""), ZSet[int, int])
assert_type(ZSet.from_arrays(["tom"], [90]), ZSet[str, float])
assert_type(ZSet.from_arrays([7], [90], members=int, scores=int), ZSet[int, int])
assert_type(random.sample(board.keys(), 1), list[str])

assert_type(board.add("tom", Decimal(1), gt=True), Outcome)
assert_type(board.incr("tom"), float)
assert_type(ids.incr(7, 2, xx=True), int | None)
assert_type(ids[7], int)
assert_type(ids.get(7, 0), int)
assert_type(ids.get_many([7]), list[int | None])
assert_type(ids.rank_many([7, None], shared=True), list[int | None])
assert_type(ids.get_many([7], out=array("d", [0])), array[float])
assert_type(ids.discard_many(range(7)), int)
assert_type(board.geo_add_many(["tom"], [1], [2.5]), tuple[int, int])
assert_type(board.items()[0], tuple[str, float])
assert_type(ids.keys(reverse=True)[:10], list[int])
assert_type(board.keys() & {"tom"}, set[str])
assert_type(list(reversed(board)), list[str])
assert_type(ids.standings(10), list[tuple[int, int, int]])
assert_type(board.page(10), tuple[list[tuple[str, float]], str | None])
assert_type(ids.geo_search(lon=0, lat=0, limit=1), list[tuple[int, float]])
assert_type(zset.union([ids, ids.copy()], weights=[1, 2]), ZSet[int, int])
mapping: MutableMapping[str, float] = board
board.update(board, tom=1)


class Scores(ZSet[str, int]):
    def __init__(self) -> None:
        super().__init__(scores=int, descending=True)


assert_type(Scores().pop_max(), tuple[str, int])

runs = ZSet(scores=(int, float), descending=(True, False), payloads=str, ttl=timedelta(days=7))
named = ZSet([("tom", 90, b"Tom")], payloads=bytes, max_size=10, clock=lambda: 0)
Run = tuple[int, float]
assert_type(runs, ZSet[str, Run, str])
assert_type(named, ZSet[str, float, bytes])
assert_type(
    ZSet({7: (1, 2, 3)}, members=int, scores=(int, int, int)), ZSet[int, tuple[int, int, int]]
)
assert_type(ZSet.load("board", payloads=bytes), ZSet[str, float, bytes])
assert_type((runs.descending, board.descending), tuple[tuple[bool, ...], bool])
assert_type((runs.scores, ids.scores), tuple[tuple[type[float], ...], type[int]])
assert_type(runs.add("tom", (90, 12), gt=True, payload="Tom", ttl=60), Outcome)
assert_type(runs.incr("tom", 5), Run)
assert_type(runs.incr("tom", (5, 0.5)), Run)
assert_type(runs.incr("tom", (5, 0.5), gt=True), Run | None)
runs.incr_many(["tom", "amy"], (5, 0.5))
runs.incr_many(["tom", "amy"], [(5, 0.5), (1, 0.0)], ttl=60)
assert_type(runs.add_many(["tom"], [(1, 2.5)], gt=True), tuple[int, int])
assert_type(runs.add_many([("tom", (1, 2.5), "Tom"), ("amy", (1, 2.5))]), tuple[int, int])
assert_type(runs.get_payload("tom"), str | None)
assert_type(runs.get_ttl("tom"), float | None)
assert_type(runs.sum_by_score(90, (95,)), Run)
assert_type(ids.sum_by_rank(-3), int)
assert_type(
    runs.standings(3, dense=True, with_payloads=True), list[tuple[int, str, Run, str | None]]
)
assert_type(named.pop_max(with_payloads=True), tuple[str, float, bytes | None])
assert_type(runs.page(3, before=runs.cursor("tom")), tuple[list[tuple[str, Run]], str | None])
assert_type(zset.union([runs, runs]), ZSet[str, Run, str])
assert_type(zset.union([board, named]), ZSet[str, float, bytes])

with ZSet.open("board", members=int, scores=int, sync=False) as durable:
    assert_type(durable, ZSet[int, int])
    durable.save(durable.path)
assert_type(ZSet[str, Run, str].open("runs", scores=(int, float)), ZSet[str, Run, str])
week = ZSet.open("week", scores=(int, float), descending=(True, False), payloads=str)
week.add("tom", (90, 12.5), gt=True, payload="Tom")
assert_type(week, ZSet[str, tuple[Any, ...], str])
assert_type(
    ZSet.from_arrays([7], [(90, 12.5)], members=int, scores=(int, float)),
    ZSet[int, tuple[Any, ...]],
)


class Runs(ZSet[str, Run]): ...


assert_type(Runs.open("runs", scores=(int, float)), Runs)


class Sessions(ZSet):
    def __init__(self, ttl: float) -> None:
        self.ttl = ttl


runs["tom"] = (90.5, 1)  # type: ignore
runs["tom"] = (90, 1, 2)  # type: ignore
runs.set_payload("tom", b"Tom")  # type: ignore
runs.set_ttl("tom", "1 day")  # type: ignore
board["tom"] = (90, 1)  # type: ignore
board.add("tom", 1, payload="Tom")  # type: ignore
ZSet(descending=(True, False))  # type: ignore
ZSet(payloads=int)  # type: ignore
ZSet.open("board", sync="always")  # type: ignore
ZSet(ttl=1, clock=0)  # type: ignore
board[7] = 1  # type: ignore
board["tom"] = "1"  # type: ignore
board.add(b"tom", 1)  # type: ignore
board.add_many([(7, 1)])  # type: ignore
board.range_by_lex(prefix=7)  # type: ignore
board.descending = True  # type: ignore
ids.incr_many(["tom"])  # type: ignore
runs.incr("tom", (1, 2, 3))  # type: ignore
ids.rank("tom")  # type: ignore
ids.incr("tom")  # type: ignore
ZSet({7: 1})  # type: ignore
ZSet({"tom": 1}, members=int)  # type: ignore
ZSet(members=float)  # type: ignore
ZSet(ties="first")  # type: ignore
forgot_the_option: ZSet[int, float] = ZSet()  # type: ignore
zset.union([board, ids])  # type: ignore
zset.union([board], aggregate="mean")  # type: ignore

timers, mail = DelayQueue(members=int), DelayQueue.open("mail", payloads=bytes)
assert_type(timers.get(), int)
assert_type(mail.get(), tuple[str, bytes | None])
assert_type(mail.reserve(lease=timedelta(minutes=1)).payload, bytes | None)
timers.put("tom")  # type: ignore
mail.put("tom", payload="text")  # type: ignore
