"""Clients and servers as they are deployed: caches, ACLs, pauses, failovers and resharding."""

import asyncio
import time
from contextlib import ExitStack, suppress
from unittest import mock

import pytest
import redis
import redis.asyncio
from redis.cache import CacheConfig
from redis.connection import CacheProxyConnection
from redis_clients import connect, sets_on
from redis_server import (
    LOOPBACK,
    cluster_node,
    free_ports,
    port_of,
    redis_cluster,
    redis_server,
    wait_until,
)
from zset import ZSet
from zset.redis import AsyncRedisZSet, RedisZSet

PLAYERS = {"amy": 1, "bob": 2, "cat": 2, "dan": 4}


def reads(z):
    return [
        *(len(z), z.get("amy"), z.get("bob"), z.get_many(["cat", "?"]), z.items()[:], z.page(2)),
        *(z.rank("cat"), z.rank("cat", shared=True), z.rank_many(["dan"], dense=True)),
        *(z.standings(3, shared=True), z.around("bob", 1), z.cursor("bob"), len(z.sample(2))),
        *(z.range_by_score(1, 2), z.range_by_score(offset=1), z.count_by_score(2, 4)),
        *(z.sum_by_score(), z.geo_search(member="amy", radius=9), dict(z.copy())),
    ]


@pytest.mark.skipif(
    redis.utils.HIREDIS_AVAILABLE and redis.__version__ == "6.0.0",
    reason="this redis-py cannot cache with hiredis",
)
def test_a_client_side_cache_gives_no_stale_answer(options):
    local, (port,) = ZSet(PLAYERS, **options), free_ports(1)  # redis-py 6 caches only over TCP
    with (
        redis_server("--bind", LOOPBACK, "--port", port),
        redis.Redis(LOOPBACK, port) as client,
        # redis-py insists on Redis 7.4, though older ones track keys too.
        mock.patch.multiple(
            CacheProxyConnection,
            MIN_ALLOWED_VERSION="7.0.0",
            DEFAULT_SERVER_NAME=client.info("server").get("server_name", "redis"),
        ),
        redis.Redis(LOOPBACK, port, protocol=3, cache_config=CacheConfig()) as caching,
    ):
        board, writer = (RedisZSet(each, "board", **options) for each in (caching, client))
        client.set("cached", "value")
        for _ in range(3):
            assert [caching.get("cached"), caching.get("cached")] == [b"value"] * 2
            board.upload(local)
            assert reads(board) == reads(local)
            assert writer.incr("amy") == local.incr("amy")
            assert reads(board) == reads(local)
            assert caching.get("cached") == b"value"
            assert board.incr("bob") == local.incr("bob")


@pytest.fixture
def expected(client, options):
    """What the set at "board" holds. With a ttl, many more members have expired in it."""
    board = RedisZSet(client, "board", **options)
    board.update(PLAYERS)
    if "ttl" in options:
        board.add_many(((str(number), number) for number in range(300)), ttl=0.001)
        time.sleep(0.002)
    return ZSet(PLAYERS, **options)


def test_a_read_only_user_reads(client, redis_socket, options, expected, is_async):
    rules = "on >secret %R~board* +@read +@connection +evalsha_ro +eval_ro +time"
    client.execute_command("ACL", "SETUSER", "reader", "reset", *rules.split())
    client.script_flush()
    with sets_on(f"unix://reader:secret@{redis_socket}", is_async) as new_set:
        board = new_set("board", **options)
        assert reads(board) == reads(expected)
        with pytest.raises(redis.exceptions.NoPermissionError):
            board.pop_min()


def test_reads_go_on_while_writes_are_paused(client, options, expected):
    board = RedisZSet(client, "board", **options)
    client.client_pause(60_000, all=False)
    try:
        assert reads(board) == reads(expected)
    finally:
        client.client_unpause()


@pytest.mark.parametrize("single", [False, True])
def test_a_write_after_the_server_closed_an_idle_connection(client, redis_socket, single):
    with redis.Redis(unix_socket_path=redis_socket, single_connection_client=single) as idle:
        board = RedisZSet(idle, "board")
        for count in 1, 2, 3:
            assert board.incr("tom") == count
            assert client.client_kill_filter(_type="normal") > 0


@pytest.mark.parametrize("single", [False, True])
def test_an_async_write_after_the_server_closed_an_idle_connection(client, redis_socket, single):
    async def main():
        settings = {"unix_socket_path": redis_socket, "single_connection_client": single}
        async with redis.asyncio.Redis(**settings) as idle:
            board = AsyncRedisZSet(idle, "board")
            for count in 1, 2, 3:
                assert await board.incr("tom") == count
                assert client.client_kill_filter(_type="normal") > 0
                await asyncio.sleep(0.01)

    asyncio.run(main())


def cluster(node, *words):
    return node.execute_command("CLUSTER", *words)


def test_a_set_follows_its_slot_to_another_node_and_through_a_failover():
    def write_with_each():
        for board in boards:
            assert board.incr("tom", payload="Tom") == local.incr("tom", payload="Tom")
            assert board.standings(9, shared=True) == local.standings(9, shared=True)

    options = {"scores": int, "payloads": str}
    local = ZSet(**options)
    with ExitStack() as stack:
        url = stack.enter_context(redis_cluster())
        admin = stack.enter_context(connect(url))
        slot, nodes = (
            admin.keyslot("board"),
            {n.port: n.redis_connection for n in admin.get_nodes()},
        )
        source = nodes.pop(admin.get_node_from_key("board").port)
        target, bystander = nodes.values()
        replica = stack.enter_context(cluster_node([source, target, bystander]))
        source_id, target_id = (cluster(node, "MYID") for node in (source, target))
        wait_until(
            lambda: target_id in cluster(replica, "NODES"), "the replica to meet its primary"
        )
        cluster(replica, "REPLICATE", target_id)
        boards = [
            stack.enter_context(sets_on(url, is_async))("board", **options)
            for is_async in (False, True)
        ]
        write_with_each()

        cluster(target, "SETSLOT", slot, "IMPORTING", source_id)
        cluster(source, "SETSLOT", slot, "MIGRATING", target_id)
        source.migrate(LOOPBACK, port_of(target), source.keys(), 0, 5000)
        write_with_each()  # which gets ASK
        for node in target, source, bystander:
            cluster(node, "SETSLOT", slot, "NODE", target_id)
        write_with_each()  # which gets MOVED

        def is_replicated():
            return replica.info("replication")["slave_repl_offset"] >= offset

        wait_until(lambda: replica.info("replication")["master_link_status"] == "up", "a sync")
        offset = target.info("replication")["master_repl_offset"]
        wait_until(is_replicated, "the replica to catch up")
        wait_until(lambda: owner_of(slot, replica) == port_of(target), "the replica to hear")
        with suppress(redis.ConnectionError):
            target.shutdown(nosave=True, now=True)
        cluster(replica, "FAILOVER", "TAKEOVER")
        for node in source, bystander, replica:
            wait_until(lambda node=node: owner_of(slot, node) == port_of(replica), "the failover")
        wait_until(lambda: replica.cluster("INFO")["cluster_state"] == "ok", "the new primary")
        boards[1].run(asyncio.sleep(0.01))  # a running loop would have seen the connection close
        write_with_each()


def owner_of(slot, node):
    """The port of a slot's primary, as far as `node` knows."""
    ranges = cluster(node, "SLOTS")
    return next((owner[1] for first, last, owner, *_ in ranges if first <= slot <= last), None)
