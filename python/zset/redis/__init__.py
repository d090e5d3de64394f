"""ZSet's calls on a key in Redis, Valkey or Redis Cluster. Needs the `redis` extra.

A call is first made on an empty local set, which raises whatever ZSet would, and then goes to the
server as one command or one script.
"""

from ._async import AsyncRedisZSet
from ._blocking import RedisZSet
from ._queues import AsyncRedisDelayQueue, RedisDelayQueue

__all__ = ["AsyncRedisDelayQueue", "AsyncRedisZSet", "RedisDelayQueue", "RedisZSet"]
