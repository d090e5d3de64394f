"""RedisZSet when its connection is lost, on a server and a cluster whose clients retry."""

import asyncio
import contextlib
import itertools
import math
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest
import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.retry import Retry
from redis_clients import connect, sets_on
from redis_server import wait_until
from zset import ZSet
from zset.redis import AsyncRedisZSet, RedisZSet

OLD = {"a": 1, "b": 2, "c": 3}
NEW = ZSet((f"p{number}", number) for number in range(2500))


@pytest.fixture
def client(redis_url):
    with connect(redis_url, retry=Retry(NoBackoff(), 3)) as client:
        yield client


@pytest.fixture
def board(client):
    board = RedisZSet(client, "board")
    board.update(OLD)
    return board


@contextlib.contextmanager
def losing_replies(first, last):
    """Drops the connection in place of those replies to commands on the board, counted from 0."""
    numbers, pack, read = (
        itertools.count(),
        AbstractConnection.send_packed_command,
        AbstractConnection.read_response,
    )

    def send(connection, command, *arguments, **options):
        pack(connection, command, *arguments, **options)
        connection.is_about_board = b"board" in b"".join(command)

    def receive(connection, *arguments, **options):
        reply = read(connection, *arguments, **options)
        if getattr(connection, "is_about_board", False) and first <= next(numbers) <= last:
            connection.disconnect()
            raise redis.ConnectionError("lost")
        return reply

    with mock.patch.multiple(AbstractConnection, send_packed_command=send, read_response=receive):
        yield


def temporary_keys(client):
    return list(client.scan_iter("board:*"))


def test_a_read_is_retried(board):
    with losing_replies(0, 0):
        assert board.rank("b") == 1


@pytest.mark.parametrize(
    "write",
    [
        lambda z: z.incr("a", 10),
        lambda z: z.pop_min(),
        lambda z: z.pop_by_score(limit=1),
        lambda z: z.keys().__delitem__(0),
    ],
)
def test_a_write_is_not_repeated(board, write):
    with losing_replies(0, 0), pytest.raises(redis.ConnectionError):
        write(board)
    write(once := ZSet(OLD))
    assert board == once


@pytest.mark.parametrize("first", [0, 2, 4])
def test_an_upload_that_is_cut_off_leaves_the_old_key_whole(client, board, first):
    with losing_replies(first, math.inf), pytest.raises(redis.ConnectionError):
        board.upload(NEW)
    assert board == OLD
    (temporary,) = temporary_keys(client)
    assert client.ttl(temporary) > 0


@pytest.mark.parametrize("first", range(5))
def test_an_upload_survives_a_chunk_sent_twice(client, board, first):
    with losing_replies(first, first):
        board.upload(NEW)
    assert (board.download(), temporary_keys(client)) == (NEW, [])


def test_an_upload_whose_last_reply_is_lost_has_happened(client, board):
    with losing_replies(5, math.inf), pytest.raises(redis.ConnectionError):
        board.upload(NEW)
    assert (board.download(), temporary_keys(client)) == (NEW, [])


def test_an_upload_whose_temporary_key_is_evicted_raises(client, board):
    def evict_then_run(run, *arguments):
        client.execute_command("DEL", *temporary_keys(client))
        return run(*arguments)

    evicting = mock.patch.object(
        board._store.transport, "run", partial(evict_then_run, board._store.transport.run)
    )
    with evicting, pytest.raises(redis.ResponseError, match="evicted"):
        board.upload(NEW)
    assert board == OLD


def test_connections_killed_under_load_lose_and_repeat_no_write(client, redis_url, is_async):
    """Each worker counts in a pair of members, which must stay equal."""

    def work(number):
        pair, outcomes = [f"{number}a", f"{number}b"], Counter()
        retry = (redis.asyncio.retry.Retry if is_async else Retry)(NoBackoff(), 50)
        with sets_on(redis_url, is_async, retry=retry) as new_set:
            counters = new_set("counters", **options)
            counters.update(dict.fromkeys(pair, 0))
            started.wait()
            while not done.is_set():
                try:
                    counters.incr_many(pair)
                    outcomes["acknowledged"] += 1
                except redis.ConnectionError:
                    outcomes["unknown"] += 1
                    failures.append(number)
        return pair, outcomes

    options, failures = {"scores": int, "ties": "arrival"}, []
    started, done = threading.Barrier(5, timeout=60), threading.Event()
    node = client
    if isinstance(client, redis.RedisCluster):
        node = client.get_node_from_key("counters").redis_connection
    with ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(work, number) for number in range(4)]
        try:
            started.wait()
            wait_until(
                lambda: node.client_kill_filter(_type="normal") and len(failures) >= 12,
                "writes to be cut off",
            )
        finally:
            done.set()
    counters = RedisZSet(client, "counters", **options)
    for pair, outcomes in (worker.result() for worker in workers):
        a, b = counters.get_many(pair)
        assert outcomes["acknowledged"] <= a == b <= outcomes.total()


def test_a_cancelled_call_leaves_no_reply_for_the_next(redis_url):
    async def main():
        async with connect(redis_url, redis.asyncio) as client:
            board = AsyncRedisZSet(client, "board", scores=int)
            await board.add("fixed", -1)
            for steps in list(range(12)) * 3:
                task = asyncio.create_task(board.incr_many(["a", "b"]))
                for _ in range(steps):
                    await asyncio.sleep(0)
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)
                assert await board.get("fixed") == -1
            await asyncio.gather(*(board.incr("tasks") for _ in range(50)))
            return await board.get_many(["a", "b", "tasks"])

    a, b, tasks = asyncio.run(main())
    assert (0 < a == b <= 36, tasks) == (True, 50)


def test_a_cancelled_upload_leaves_no_key_for_good(redis_socket):
    """A server that is slow to read the chunks gets some of them after the cancellation."""
    send, late = redis.asyncio.connection.AbstractConnection.send_packed_command, []

    async def hold_back_chunks(connection, pieces, *arguments, **options):
        if isinstance(pieces, list) and b"\r\nEXPIRE\r\n" in pieces[-1]:
            late.append(pieces[0].split()[4])  # the key of the first ZADD
            raise asyncio.CancelledError
        await send(connection, pieces, *arguments, **options)

    async def main():
        async with redis.asyncio.Redis(unix_socket_path=redis_socket) as client:
            with pytest.raises(asyncio.CancelledError):
                await AsyncRedisZSet(client, "cancelled").upload(NEW)
            (draft,) = late
            await client.zadd(draft, {"late": 1})
            return await client.ttl(draft), await client.delete(draft, "cancelled")

    with mock.patch.object(
        redis.asyncio.connection.AbstractConnection, "send_packed_command", hold_back_chunks
    ):
        seconds, keys = asyncio.run(main())
    assert (0 < seconds <= 60, keys) == (True, 1)
