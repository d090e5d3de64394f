"""RedisZSet when its connection is lost, on a server and a cluster whose clients retry."""

import contextlib
import itertools
import math
from functools import partial
from unittest import mock

import pytest
import redis
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.retry import Retry
from redis_clients import connect
from zset import ZSet
from zset.redis import RedisZSet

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
        client.delete(*temporary_keys(client))
        return run(*arguments)

    evicting = mock.patch.object(
        board._store.transport, "run", partial(evict_then_run, board._store.transport.run)
    )
    with evicting, pytest.raises(redis.ResponseError, match="evicted"):
        board.upload(NEW)
    assert board == OLD
