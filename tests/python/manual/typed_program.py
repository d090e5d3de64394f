"""What mypy must make of the stubs. test_stubs.py checks this file, and never runs it.

A line that must be an error is marked as ignored: under --strict, a needless mark is an error too.
"""

import random
from collections.abc import MutableMapping
from decimal import Decimal
from pathlib import Path

import zset
from typing_extensions import assert_type
from zset import Outcome, ZSet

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

board[7] = 1  # type: ignore
board["tom"] = "1"  # type: ignore
board.add(b"tom", 1)  # type: ignore
board.add_many([(7, 1)])  # type: ignore
board.range_by_lex(prefix=7)  # type: ignore
board.descending = True  # type: ignore
ids.rank("tom")  # type: ignore
ids.incr("tom")  # type: ignore
ZSet({7: 1})  # type: ignore
ZSet({"tom": 1}, members=int)  # type: ignore
ZSet(members=float)  # type: ignore
ZSet(ties="first")  # type: ignore
forgot_the_option: ZSet[int, float] = ZSet()  # type: ignore
zset.union([board, ids])  # type: ignore
zset.union([board], aggregate="mean")  # type: ignore
