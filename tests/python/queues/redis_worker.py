"""Works on a queue in Redis until it is killed. Arguments: a URL, and `threads` or `tasks`.

It prints `done` before each ack, and `acked` once that has returned True.
"""

import asyncio
import os
import sys
from contextlib import suppress
from threading import Thread

import redis.asyncio
from redis_clients import connect
from zset.redis import AsyncRedisDelayQueue, RedisDelayQueue

LEASE, LOST = 0.2, (redis.ConnectionError, redis.exceptions.RedisClusterException)
OPTIONS = {"members": int, "payloads": str}


def report(event, lease):
    event = event if lease.payload == str(lease.job) * 20 else "garbled"
    os.write(1, f"{event} {lease.job}\n".encode())


def in_thread(queue):
    while True:
        with suppress(*LOST):
            lease = queue.reserve(lease=LEASE)
            report("done", lease)
            if lease.ack():
                report("acked", lease)


async def in_task(queue):
    while True:
        with suppress(*LOST):
            lease = await queue.reserve(lease=LEASE)
            report("done", lease)
            if await lease.ack():
                report("acked", lease)


async def tasks(url):
    queue = AsyncRedisDelayQueue(connect(url, redis.asyncio), "jobs", **OPTIONS)
    await asyncio.gather(*(in_task(queue) for _ in range(3)))


def threads(url):
    queue = None
    while queue is None:
        with suppress(*LOST):  # a cluster's client connects at once
            queue = RedisDelayQueue(connect(url), "jobs", **OPTIONS)
    for _ in range(2):
        Thread(target=in_thread, args=[queue], daemon=True).start()
    in_thread(queue)


if sys.argv[2] == "tasks":
    asyncio.run(tasks(sys.argv[1]))
else:
    threads(sys.argv[1])
