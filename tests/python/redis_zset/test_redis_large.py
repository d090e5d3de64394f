"""Calls on so many members that a timeout, a server's limit or memory matters.

$REDIS_SIZE sets how many.
"""

import os
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import redis
from redis_clients import sets_on
from redis_server import redis_server, wait_until
from zset import ZSet
from zset.redis import RedisZSet
from zset.redis._transport import Transport

SIZE = int(os.environ.get("REDIS_SIZE", "100000"))


def entries(count):
    return ((f"player:{number:07}", number * 7919 % 10**6) for number in range(count))


def test_a_whole_set_is_added_downloaded_and_popped(options):
    """On a default client, and a server that has no patience for a long script or argument."""

    def ping_until_done():
        while not done.wait(0.01):
            assert other.ping()  # which raises if the server is BUSY

    local, done = ZSet(entries(SIZE), **options), threading.Event()
    with (
        redis_server("--busy-reply-threshold", 400, "--proto-max-bulk-len", "1mb") as path,
        redis.Redis(unix_socket_path=path) as client,
        redis.Redis(unix_socket_path=path, socket_timeout=None) as other,
        ThreadPoolExecutor(1) as pool,
    ):
        board, pings = RedisZSet(client, "board", **options), pool.submit(ping_until_done)
        try:
            assert board.add_many(entries(SIZE)) == (SIZE, 0)
        finally:
            done.set()
        pings.result()

        tracemalloc.start()
        downloaded = board.download()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert downloaded == local
        assert peak < 2 * local.memory_usage()

        assert board.trim(10) == local.trim(10)
        assert board.pop_by_score() == local.pop_by_score()
        assert client.keys() == []


@pytest.mark.parametrize("pop", [lambda z: z.pop_by_score(), lambda z: z.trim(1)])
def test_a_large_pop_outlasts_the_clients_timeout(client, redis_socket, is_async, pop):
    def stall_after_counting(transport, *arguments, **keywords):
        if next(calls):
            client.client_pause(600)
        return run(transport, *arguments, **keywords)

    local, run, calls = ZSet(entries(50_000)), Transport.run, iter([False, True])
    RedisZSet(client, "board").upload(local)
    with (
        sets_on(f"unix://{redis_socket}", is_async, socket_timeout=0.5) as new_set,
        mock.patch.object(Transport, "run", stall_after_counting),
    ):
        assert pop(new_set("board")) == pop(local)


def test_an_upload_that_meets_maxmemory_leaves_no_draft(options):
    with redis_server() as path, redis.Redis(unix_socket_path=path) as client:
        board = RedisZSet(client, "board", **options)
        board["old"] = 1
        keys = set(client.keys())
        client.config_set("maxmemory", client.info("memory")["used_memory"] + 3_000_000)
        with pytest.raises(redis.OutOfMemoryError):
            board.upload(ZSet(entries(100_000)))
        assert (set(client.keys()), board) == (keys, {"old": 1})
        # Valkey's DEL frees in the background.
        wait_until(lambda: not client.info("memory")["lazyfree_pending_objects"], "the memory")
        assert client.set("another", "write")


def test_a_full_server_adds_nothing_and_still_removes(options):
    with redis_server() as path, redis.Redis(unix_socket_path=path) as client:
        board = RedisZSet(client, "board", **options)
        board.update({"a": 1, "b": 2, "c": 3})
        client.config_set("maxmemory", 1)
        for add in lambda: board.incr("a"), lambda: board.add_many(entries(60_000)):
            with pytest.raises(redis.OutOfMemoryError):
                add()
        assert (board.pop_max(), board.discard("b"), board) == (("c", 3), True, {"a": 1})
