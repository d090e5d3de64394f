"""The calls on an asyncio client. _async.pyi has their exact types."""

from __future__ import annotations

import asyncio
import os
from types import GenericAlias
from typing import Any

import redis.asyncio

from ._calls import SetCalls, SetOptions
from ._transport import AsyncTransport


class AsyncRedisZSet(SetOptions, SetCalls):
    """RedisZSet for a redis.asyncio client, with the same options. Every call is awaited.

    In place of operators and views it has get, add, discard, size, contains, range_by_rank and
    remove_by_rank. A write that is cancelled has happened whole or not at all.
    """

    __class_getitem__ = classmethod(GenericAlias)

    def __init__(
        self,
        client: redis.asyncio.Redis | redis.asyncio.RedisCluster,
        key: str | bytes,
        **options: Any,
    ) -> None:
        super().__init__(AsyncTransport(client, key), options)

    async def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a snapshot of what `download` returns to a file, from another thread."""
        await asyncio.to_thread((await self.download()).save, path)
