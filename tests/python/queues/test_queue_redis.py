"""The queues in Redis, blocking and asyncio, on one server and on a cluster."""

import asyncio
import inspect
import math
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from unittest import mock

import numpy
import pytest
import redis.asyncio
import redis_clients
from queue_helpers import HOUR, due, in_child, in_thread, signals
from queue_model import RandomCalls
from redis.backoff import NoBackoff
from redis.retry import Retry
from redis_clients import FUTURE, connect, server_clock
from redis_server import WAIT_SECONDS, wait_until
from zset.queue import DelayQueue, ShutDown, _waiting
from zset.redis import AsyncRedisDelayQueue, RedisDelayQueue, RedisZSet, _queue_waiting

KILLS = int(os.environ.get("ZSET_KILLS", "3"))
on_one_server = pytest.mark.parametrize("redis_url", ["server"], indirect=True)


@pytest.fixture(autouse=True)
def no_timer_hides_a_lost_wake_up(monkeypatch):
    monkeypatch.setattr(_waiting, "MAX_SLEEP", HOUR)
    monkeypatch.setattr(_queue_waiting, "BLOCK_SECONDS", HOUR)


@pytest.fixture
def client(redis_url):
    with connect(redis_url) as client:
        yield client


@pytest.fixture
def finish():
    """Returns the result of a call. One loop runs in another thread, so any thread may wait."""

    def finish(result):
        if not inspect.iscoroutine(result):
            return result
        return asyncio.run_coroutine_threadsafe(awaited(result), loop).result(WAIT_SECONDS)()

    async def awaited(coroutine):
        try:
            result = await coroutine
        except Exception as error:  # 3.10's futures would convert a TimeoutError
            return mock.Mock(side_effect=error)
        return lambda: result

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield finish
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture(params=[RedisDelayQueue, AsyncRedisDelayQueue])
def new_queue(request, redis_url, finish):
    """Makes a queue with a client of its own, as another process would have."""
    is_async = request.param is AsyncRedisDelayQueue

    async def async_client(options):
        return connect(redis_url, redis.asyncio, **options)

    def new_queue(key="jobs", client_options=(), **options):
        if is_async:
            client = finish(async_client(dict(client_options)))
            stack.callback(lambda: finish(client.aclose()))
        else:
            client = stack.enter_context(connect(redis_url, **dict(client_options)))
        queue = request.param(client, key, **options)
        stack.callback(queue.shutdown)
        return queue

    with ExitStack() as stack:
        yield new_queue


def primary(client):
    if isinstance(client, redis.RedisCluster):
        return client.get_redis_connection(client.get_node_from_key("jobs"))
    return client


def listeners(client):
    blocked = [c for c in primary(client).client_list() if "b" in c["flags"]]
    return {each["id"] for each in blocked}


@pytest.fixture
def waiter(client, finish):
    def start(call):
        """A future of `call()`, once a new listener is blocked on the server."""
        earlier, future = listeners(client), in_thread(lambda: finish(call()))
        wait_until(lambda: listeners(client) - earlier or future.done(), "a listener")
        return future

    yield start
    for listener in listeners(client):
        primary(client).client_unblock(listener)


@pytest.mark.parametrize(
    ("members", "payloads", "client_options"),
    [
        (str, None, {"protocol": 2, "decode_responses": True}),
        (bytes, str, {"protocol": 3}),
        (int, bytes, {"protocol": 2}),
    ],
)
def test_random_calls_agree_with_a_model(
    new_queue, client, finish, members, payloads, client_options
):
    queue = new_queue(client_options=client_options, members=members, payloads=payloads)
    calls = RandomCalls(queue, FUTURE, f"{members} {type(queue)}", finish)
    with server_clock(lambda: calls.model.now):
        for _ in range(200):
            calls.step()
            if calls.rng.random() < 0.2:
                calls.model.now += calls.seconds(least=0)
        assert calls.met_every_outcome()
        calls.model.now += HOUR
        assert len(due(queue, finish)) == len(calls.model.jobs)
    assert primary(client).keys() == []


@pytest.mark.parametrize("key", ["{tag}:jobs", "a{}b", "", b"\xff') return 1 --"])
def test_any_key_and_any_job_are_only_text(new_queue, finish, key):
    queue, jobs = new_queue(key, payloads=str), ["options", "arrivals", "'\"]] \r\n\0", "7"]
    for job in jobs:
        finish(queue.put(job, payload=job))
    assert due(queue, finish) == list(zip(jobs, jobs, strict=True))


@on_one_server
def test_jobs_a_microsecond_apart_come_in_the_order_put(new_queue, finish):
    queue = new_queue()
    for job, at in ("c", 1000 + 0.9e-6), ("b", 1000), ("a", 1000 - 1e-5):
        finish(queue.put(job, at=at))
    assert due(queue, finish) == list("acb")


@on_one_server
def test_arguments_are_read_and_refused_as_a_local_queue_does(new_queue, finish):
    def outcome(call, queue):
        try:
            return finish(call(queue))
        except (TypeError, ValueError, OverflowError) as error:
            return type(error), str(error)

    calls = [
        lambda q: q.put(numpy.int8(7), payload=numpy.str_(""), at=numpy.datetime64(5, "s")),
        lambda q: q.put(7, nx=numpy.True_),
        lambda q: q.put(-(2**63), at=1e300),
        lambda q: q.put("7"),
        lambda q: q.put(2**63),
        lambda q: q.put(7, payload=b""),
        lambda q: q.put(7, payload="\ud800"),
        lambda q: q.put(7, nx="no"),
        lambda q: q.put(7, delay=math.nan),
        lambda q: q.put(7, at=datetime(2030, 1, 1)),
        lambda q: q.cancel("7"),
        lambda q: q.due_at("7"),
        lambda q: q.due_at(2**63),
        lambda q: q.reserve(lease=-1),
        lambda q: q.get(timeout=-1),
        lambda q: q.items(),
        lambda q: q.get(),
    ]
    remote, local = new_queue(members=int, payloads=str), DelayQueue(members=int, payloads=str)
    assert [outcome(call, remote) for call in calls] == [outcome(call, local) for call in calls]


@on_one_server
def test_a_key_that_holds_something_else_is_left_alone(new_queue, client, finish):
    client.set("text", 1), client.hset("hash", "a", 1), client.zadd("plain", {"a": 1})
    RedisZSet(client, "board", scores=int).add("a", 1)
    finish(new_queue(members=int).put(7))
    before = {key: client.dump(key) for key in client.scan_iter()}
    for key in "text", "hash", "plain", "board", "jobs":
        queue = new_queue(key)
        for call in lambda q: q.put("a"), lambda q: q.get(), lambda q: q.items():
            words = "members=int" if key == "jobs" else "something other than a delay queue"
            with pytest.raises(ValueError, match=words):
                finish(call(queue))
    with pytest.raises(ValueError, match="queue"):
        RedisZSet(client, "jobs", scores=int).add("a", 1)
    assert {key: client.dump(key) for key in client.scan_iter()} == before


@on_one_server
@pytest.mark.parametrize("how", ["ack", "delete"])
def test_a_late_ack_removes_nothing_though_the_keys_were_gone(new_queue, client, finish, how):
    queue = new_queue()
    finish(queue.put("job"))
    late = finish(queue.reserve(lease=0))
    assert finish(finish(queue.reserve()).ack()) if how == "ack" else client.delete("jobs")
    assert finish(queue.items()) == []
    finish(queue.put("job"))
    lease = finish(queue.reserve(lease=60))
    assert (lease.attempt, finish(late.ack()), finish(lease.ack())) == (1, False, True)
    assert client.keys() == []


@on_one_server
def test_a_server_that_is_out_of_memory_refuses_puts_and_can_be_drained(client):
    queue = RedisDelayQueue(client, "jobs")
    queue.put("job")
    client.config_set("maxmemory", 1)
    try:
        with pytest.raises(redis.exceptions.OutOfMemoryError):
            queue.put("another")
        assert (queue.reserve().ack(), len(queue)) == (True, 0)
    finally:
        client.config_set("maxmemory", 0)


@on_one_server
def test_a_cancelled_get_puts_its_job_back_on_a_server_that_is_out_of_memory(
    redis_url, client, finish
):
    async def cancel_a_get():
        async with connect(redis_url, redis.asyncio) as own_client:
            task = asyncio.create_task(AsyncRedisDelayQueue(own_client, "jobs").get())
            await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
            return task.cancelled()

    (queue := RedisDelayQueue(client, "jobs")).put("job", at=1)
    client.config_set("maxmemory", 1)
    try:
        assert finish(cancel_a_get())
    finally:
        client.config_set("maxmemory", 0)
    assert queue.items() == [("job", 1)]


@pytest.mark.parametrize("change", ["put", "earlier put", "retry", "extend", "lease runs out"])
def test_a_change_from_another_client_wakes_a_worker(new_queue, finish, waiter, change):
    worker, other = new_queue(), new_queue()
    if change != "put":
        finish(other.put("job"))
        lease = finish(other.reserve(lease=0.1 if change == "lease runs out" else HOUR))
    job = waiter(worker.get)
    if "put" in change:
        finish(other.put("job", delay=0.01))
    elif change != "lease runs out":
        finish(getattr(lease, change)(0.01))
    assert job.result(WAIT_SECONDS) == "job"


@on_one_server
def test_no_wake_up_is_lost_as_the_keys_come_and_go(new_queue, finish):
    def echo():
        for _ in range(200):
            finish(answers.put(finish(questions.get())))

    questions, answers = new_queue(members=int), new_queue("answers", members=int)
    in_thread(echo)
    for number in range(200):
        finish(questions.put(number))
        assert finish(answers.get(timeout=WAIT_SECONDS)) == number


@on_one_server
def test_waiting_workers_send_nothing_and_share_a_connection(new_queue, client, finish, waiter):
    def scripts_run():
        return client.info("commandstats")["cmdstat_evalsha"]["calls"]

    queue, earlier = new_queue(), listeners(client)
    finish(queue.put("later", delay=HOUR))
    before, jobs = scripts_run(), [waiter(queue.get)]
    jobs += [in_thread(lambda: finish(queue.get())) for _ in range(4)]
    time.sleep(0.3)
    assert scripts_run() - before <= 6  # each worker's look, and the leader's second
    assert len(listeners(client) - earlier) == 1
    for job in "abcde":
        finish(queue.put(job))
    assert sorted(job.result(WAIT_SECONDS) for job in jobs) == list("abcde")


@on_one_server
def test_a_timeout_is_waited_out_past_the_clients_own(new_queue, finish, waiter):
    queue, start = new_queue(client_options={"socket_timeout": 0.25}), time.monotonic()
    error = waiter(lambda: queue.get(timeout=0.4)).exception(WAIT_SECONDS)
    assert (type(error), time.monotonic() - start >= 0.4) == (TimeoutError, True)


@on_one_server
def test_a_client_with_one_connection_is_free_while_it_waits(redis_socket, waiter, finish):
    async def main():
        async with redis.asyncio.Redis(**options) as client:
            queue = AsyncRedisDelayQueue(client, "jobs")
            job = asyncio.create_task(queue.get())
            await asyncio.sleep(0.05)
            await queue.put("job")
            return await job

    options = {"unix_socket_path": redis_socket, "single_connection_client": True}
    assert finish(main()) == "job"
    with redis.Redis(**options) as client:
        job = waiter((queue := RedisDelayQueue(client, "jobs")).get)
        assert in_thread(lambda: queue.put("job")).result(WAIT_SECONDS)
        assert job.result(WAIT_SECONDS) == "job"


def test_a_shutdown_stops_only_that_objects_workers(new_queue, finish, waiter):
    queue, other = new_queue(), new_queue()
    stopped, job = waiter(queue.reserve), waiter(other.get)
    queue.shutdown()
    assert type(stopped.exception(WAIT_SECONDS)) is ShutDown
    assert repr(queue) == f"<{type(queue).__name__} at b'jobs': shut down>"
    finish(queue.put("job"))
    with pytest.raises(ShutDown):
        finish(queue.get())
    assert job.result(WAIT_SECONDS) == "job"


@on_one_server
def test_a_signal_handler_may_shut_down_at_any_time(client):
    for delay in range(1, 20):
        queue = RedisDelayQueue(client, "jobs")
        with signals(queue.shutdown, delay / 1e4), pytest.raises(ShutDown):
            queue.reserve(timeout=WAIT_SECONDS)
    RedisDelayQueue(client, "jobs").put("a wake-up, which ends the listeners")


@pytest.mark.parametrize("redis_url", ["cluster"], indirect=True)
def test_a_waiting_worker_follows_its_slot_to_another_node(new_queue, client, finish, waiter):
    queue, slot, source = new_queue(), client.keyslot("jobs"), client.get_node_from_key("jobs")
    nodes = [node for node in client.get_primaries() if node != source]
    finish(queue.put("later", delay=HOUR))
    job = waiter(queue.get)
    old, new, third = map(client.get_redis_connection, [source, *nodes])
    old_id, new_id = (node.execute_command("CLUSTER", "MYID") for node in (old, new))
    new.execute_command("CLUSTER", "SETSLOT", slot, "IMPORTING", old_id)
    old.execute_command("CLUSTER", "SETSLOT", slot, "MIGRATING", new_id)
    old.migrate(nodes[0].host, nodes[0].port, old.keys(), 0, WAIT_SECONDS * 1000)
    for node in new, old, third:
        node.execute_command("CLUSTER", "SETSLOT", slot, "NODE", new_id)
    finish(queue.put("job"))
    assert (job.result(WAIT_SECONDS), finish(queue.peek())[0]) == ("job", "later")


def test_a_worker_outlasts_its_listeners_connection(new_queue, client, finish, waiter):
    earlier, job = listeners(client), waiter(new_queue().get)
    [listener] = listeners(client) - earlier
    primary(client).client_kill_filter(_id=listener)
    finish(new_queue().put("job"))
    assert job.result(WAIT_SECONDS) == "job"


@on_one_server
def test_a_user_needs_only_the_keys_prefix_and_hears_if_it_cannot_listen(
    new_queue, client, finish, waiter
):
    client.execute_command("ACL", "SETUSER", "worker", "on", ">secret", "~jobs*", "+@all")
    queue = new_queue(client_options={"username": "worker", "password": "secret"})
    job = waiter(queue.get)
    finish(queue.put("job"))
    assert job.result(WAIT_SECONDS) == "job"
    client.execute_command("ACL", "SETUSER", "worker", "-xread")
    with pytest.raises(redis.exceptions.NoPermissionError):
        finish(queue.get(timeout=WAIT_SECONDS))


@on_one_server
def test_the_child_of_a_fork_has_its_own_listener(client, waiter):
    def work():
        threading.Timer(0.05, queue.put, ["child's"]).start()
        return queue.get() == "child's"

    queue = RedisDelayQueue(client, "jobs")
    assert type(waiter(lambda: queue.get(timeout=0.05)).exception(WAIT_SECONDS)) is TimeoutError
    assert in_child(work)


@on_one_server
def test_a_get_that_is_cancelled_at_any_turn_loses_no_job(redis_url, finish):
    async def main():
        async with connect(redis_url, redis.asyncio) as client:
            queue, outcomes = AsyncRedisDelayQueue(client, "jobs", payloads=str), Counter()
            while not outcomes["got"]:
                await queue.put("job", payload="data", at=1)
                task = asyncio.create_task(queue.get())
                for _ in range(outcomes["cancelled"]):
                    await asyncio.sleep(0)
                task.cancel()
                await asyncio.wait([task])
                outcomes["cancelled" if task.cancelled() else "got"] += 1
                assert await queue.items() == ([("job", 1)] if task.cancelled() else [])
            return task.result(), outcomes["cancelled"] > 2

    assert finish(main()) == (("job", "data"), True)


def test_a_write_whose_reply_is_lost_is_not_sent_again(redis_url):
    def lose_reply(connection, *arguments, **options):
        read(connection, *arguments, **options)
        raise redis.ConnectionError("lost")

    read = redis.connection.AbstractConnection.read_response
    with connect(redis_url, retry=Retry(NoBackoff(), 3)) as client:
        queue = RedisDelayQueue(client, "jobs")
        for job in "abc":
            queue.put(job)
        queue.get()
        losing = mock.patch("redis.connection.AbstractConnection.read_response", lose_reply)
        with losing, pytest.raises(redis.ConnectionError):
            queue.reserve(lease=HOUR)
        assert (due(queue), "b" in queue) == (["c"], True)


def test_killed_workers_and_connections_lose_no_job(redis_url, client):
    def start_worker(number):
        script, kind = Path(__file__).with_name("redis_worker.py"), ["threads", "tasks"][number % 2]
        paths = os.pathsep.join([str(Path(redis_clients.__file__).parent), *sys.path])
        worker = subprocess.Popen(
            [sys.executable, script, redis_url, kind],
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": paths},
        )
        stack.enter_context(worker)
        stack.callback(worker.kill)
        outputs.append(lines := [])
        readers.append(in_thread(lambda: lines.extend(worker.stdout)))
        return worker, lines

    def keep_putting(is_enough):
        while not is_enough():
            assert time.monotonic() < deadline
            job = len(tried)
            tried.append(job)
            with suppress(redis.ConnectionError):
                queue.put(job, payload=str(job) * 20, delay=job % 3 / 1000)
                put.add(job)
            if rng.random() < 0.01:
                with suppress(redis.ConnectionError):
                    primary(client).client_kill_filter(_type="normal", skipme=True)

    queue, rng = RedisDelayQueue(client, "jobs", members=int, payloads=str), random.Random(1)
    tried, put, outputs, readers = [], set(), [], []
    deadline = time.monotonic() + WAIT_SECONDS * KILLS
    with ExitStack() as stack:
        workers = [start_worker(0), start_worker(1)]
        for kill in range(KILLS):
            worker, lines = workers.pop(0)
            wait_until(lambda: len(queue) < 1000, "the workers to catch up")
            keep_putting(lambda lines=lines: len(lines) > 200 or len(queue) > 2000)
            worker.kill()
            workers.append(start_worker(kill))
        wait_until(lambda: not queue, "the workers to finish")
        for (worker, _), reader in zip(workers, readers[-2:], strict=True):
            worker.kill()
            reader.result(WAIT_SECONDS)
    events = defaultdict(list)
    for event, job in (line.decode().split() for lines in outputs for line in lines):
        events[event].append(int(job))
    assert put <= set(events["done"]) <= set(tried)
    assert len(events["acked"]) == len(set(events["acked"])) > 0
    assert (events["garbled"], primary(client).keys()) == ([], [])
