"""Clients of the servers of redis_server.py, so that one test can run on each kind."""

import asyncio
import copy
import hashlib
import inspect
from collections.abc import MutableMapping, Sequence
from contextlib import contextmanager
from unittest import mock

import redis
import redis.asyncio
from zset.redis import AsyncRedisZSet, RedisZSet
from zset.redis._transport import Transport


def connect(url, library=redis, **options):
    """A client from `library`, redis or redis.asyncio. Only a cluster is reached over TCP."""
    kind = library.Redis if url.startswith("unix:") else library.RedisCluster
    if kind is redis.Redis and redis.VERSION[0] == 7:  # or RESP3 fails on a Unix socket
        config = redis.maint_notifications.MaintNotificationsConfig(enabled=False)
        options["maint_notifications_config"] = config
    return kind.from_url(url, **options)


@contextmanager
def sets_on(url, is_async=False, **client_options):
    """Returns a function of a key and options that makes a RedisZSet, or an AwaitedSet."""
    if not is_async:
        with connect(url, **client_options) as client:
            yield lambda key, **options: RedisZSet(client, key, **options)
        return

    async def new_client():
        return connect(url, redis.asyncio, **client_options)

    loop = asyncio.new_event_loop()
    run = loop.run_until_complete
    client = run(new_client())
    try:
        yield lambda key, **options: AwaitedSet(AsyncRedisZSet(client, key, **options), run)
    finally:
        run(client.aclose())
        run(asyncio.sleep(0))
        loop.close()


class AwaitedSet(MutableMapping):
    """An AsyncRedisZSet that is used as a ZSet is, through its public calls alone."""

    def __init__(self, remote, run):
        self.remote, self.run = remote, run

    def __getattribute__(self, name):
        remote, run = (object.__getattribute__(self, field) for field in ("remote", "run"))
        if name.startswith("_") or name in ("remote", "run", "keys", "items", "update"):
            return object.__getattribute__(self, name)
        value = getattr(remote, name)
        if inspect.iscoroutinefunction(value):
            return lambda *arguments, **options: run(value(*arguments, **options))
        return value

    def __len__(self):
        return self.size()

    def __iter__(self):
        return iter(self.keys())

    def __contains__(self, member):
        return self.contains(member)

    def __getitem__(self, member):
        if (score := self.get(member)) is None:
            raise KeyError(member)
        return score

    def __setitem__(self, member, score):
        self.add(member, score)

    def __delitem__(self, member):
        if not self.discard(member):
            raise KeyError(member)

    def update(self, items):
        self.run(self.remote.update(items.items()[:] if isinstance(items, AwaitedSet) else items))

    def keys(self, reverse=False):
        return [member for member, _ in self.items(reverse)[:]]

    def items(self, reverse=False):
        return AwaitedItems(self, reverse)


class AwaitedItems(Sequence):
    def __init__(self, board, reverse):
        self.board, self.reverse = board, reverse

    def __len__(self):
        return len(self.board)

    def __iter__(self):
        return iter(self[:])

    def __getitem__(self, ranks):
        if not isinstance(ranks, slice):
            return self[ranks : ranks + 1 or None][0]
        return self.board.range_by_rank(ranks.start, ranks.stop, reverse=self.reverse)

    def __delitem__(self, ranks):
        self.board.remove_by_rank(ranks.start, ranks.stop, reverse=self.reverse)


FUTURE = 2**32


@contextmanager
def server_clock(clock):
    """Has scripts read `clock()` in place of TIME. Keep it past FUTURE, or real expiry will act."""
    run = Transport.run

    def run_at_that_time(transport, script, keys, *arguments, **options):
        if len(keys) < 3:  # the set has no deadlines
            return run(transport, script, keys, *arguments, **options)
        seconds, fraction = divmod(clock(), 1)
        time = f"({{ {seconds!r}, {fraction * 1e6!r} }})".encode()
        script, (name, text) = copy.copy(script), script.by_text
        text = text.replace(b'redis.call("TIME")', time)
        script.by_text = name, text
        script.by_digest = script.by_digest[0], hashlib.sha1(text).hexdigest()
        return run(transport, script, keys, *arguments, **options)

    with mock.patch.object(Transport, "run", run_at_that_time):
        yield
