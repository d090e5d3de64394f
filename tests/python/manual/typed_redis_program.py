"""As typed_program.py, for the sets in Redis."""

import redis.asyncio
from typing_extensions import assert_type
from zset import Outcome, ZSet, ZSetLike
from zset.redis import AsyncRedisZSet, RedisZSet


def leader(board: ZSetLike[str, int]) -> str:
    board.incr_many(["tom", "amy"], [1, 2])
    assert_type(board.standings(1), list[tuple[int, str, int]])
    return board.keys()[0]


def blocking(client: redis.Redis) -> None:
    leader(ZSet(scores=int))
    leader(RedisZSet(client, "board", scores=int, ties="arrival"))
    ids: RedisZSet[int] = RedisZSet(client, "ids", members=int)
    runs = RedisZSet(client, "runs", scores=(int, float), payloads=str, ttl=60)
    assert_type(ids.download(), ZSet[int, float])
    assert_type(runs.pop_max(with_payloads=True), tuple[str, tuple[int, float], str | None])
    leader(ids)  # type: ignore
    runs.add("tom", (1, 2), payload=b"Tom")  # type: ignore
    RedisZSet(client, "board", clock=float)  # type: ignore
    AsyncRedisZSet(client, "board")  # type: ignore


async def awaited(client: redis.asyncio.Redis) -> None:
    board = AsyncRedisZSet(client, "board", scores=int)
    assert_type(await board.add("tom", 1, gt=True), Outcome)
    assert_type(await board.range_by_rank(0, 10), list[tuple[str, int]])
    await board.rank(7)  # type: ignore
    len(board)  # type: ignore
