"""ZSet's calls on a key in Redis, Valkey or Redis Cluster. Needs the `redis` extra.

A call is first made on an empty local set, which raises whatever ZSet would, and then goes to the
server as one command or one script.
"""

from ._async import AsyncRedisZSet
from ._blocking import RedisZSet

__all__ = ["AsyncRedisZSet", "RedisZSet"]
