"""A leaderboard service that loses no score it has acknowledged, however it is stopped.

    pip install fastapi uvicorn
    uvicorn --app-dir examples/web leaderboard:app
    curl localhost:8000/scores --json '{"player": "tom", "score": 90}'
    curl localhost:8000/top

The handlers are plain functions, which FastAPI runs in threads. So the event loop never waits for
the disk, and the requests that wait together share one sync.

A file has one writer. For several workers, the same handlers keep the board in Redis:

    pip install redis
    REDIS_URL=redis://localhost uvicorn --app-dir examples/web leaderboard:app --workers 4
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query
from pydantic import BaseModel, Field
from zset import ZSet, ZSetLike

board: ZSetLike[str, int]


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    global board
    if url := os.environ.get("REDIS_URL"):
        from redis import Redis
        from zset.redis import RedisZSet

        with Redis.from_url(url) as client:
            board = RedisZSet(client, "board", scores=int, descending=True)
            yield
    else:
        with ZSet.open(os.environ.get("BOARD", "board.zset"), scores=int, descending=True) as board:
            yield


app = FastAPI(lifespan=lifespan)


class Result(BaseModel):
    player: str = Field(min_length=1, max_length=64)
    score: int = Field(ge=0, lt=2**53)


class Standing(Result):
    place: int


def standings(rows: list[tuple[int, str, int]]) -> list[Standing]:
    return [Standing(place=rank + 1, player=player, score=score) for rank, player, score in rows]


@app.post("/scores")
def submit(result: Result) -> dict[str, bool]:
    """Keeps each player's best score. It is stored before the reply is sent."""
    return {"personal_best": bool(board.add(result.player, result.score, gt=True))}


@app.get("/top")
def top(
    limit: Annotated[int, Query(ge=1, le=1000)] = 10, offset: Annotated[int, Query(ge=0)] = 0
) -> list[Standing]:
    return standings(board.standings(limit, offset=offset, shared=True))


@app.get("/around")
def around(player: str, each_side: Annotated[int, Query(ge=0, le=100)] = 2) -> list[Standing]:
    if rows := board.around(player, each_side, shared=True):
        return standings(rows)
    raise HTTPException(404, "that player has no score")
