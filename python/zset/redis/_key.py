"""One key on a Redis server: how commands reach it, and how it is replaced."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import chain, count, islice
from typing import Any

from redis import Redis, RedisCluster
from redis.client import NEVER_DECODE, Pipeline
from redis.cluster import ClusterPipeline
from redis.crc import key_slot
from redis.exceptions import NoScriptError

_RAW = {NEVER_DECODE: True}

_CHUNK = 1000  # entries a ZADD
_CHUNKS_PER_TRIP = 16
_UPLOAD_TTL = 60  # seconds, renewed each trip


class Script:
    """A Lua file of this package. Its text is sent only to a server that does not have it."""

    def __init__(self, name: str) -> None:
        self._text = (files("zset.redis") / name).read_bytes()
        self._digest = hashlib.sha1(self._text, usedforsecurity=False).hexdigest().encode()

    def run(self, send: Callable[..., Any], *arguments: object) -> Any:
        try:
            return send("EVALSHA", self._digest, *arguments)
        except NoScriptError:
            return send("EVAL", self._text, *arguments)


LEX = Script("lex.lua")
POP = Script("pop.lua")
RANGES = Script("ranges.lua")
WRITES = Script("writes.lua")


class Key:
    """Sends commands about one key. Replies are bytes, whether or not the client decodes.

    redis-py sends a command again when its reply is lost. That is safe for a read, but would
    double an increment or drop a popped entry, so a write is sent once.
    """

    def __init__(self, client: Redis | RedisCluster, name: str | bytes) -> None:
        is_pipeline = isinstance(client, Pipeline | ClusterPipeline)
        if is_pipeline or not isinstance(client, Redis | RedisCluster):
            kind = f"{type(client).__module__}.{type(client).__name__}"
            raise TypeError(f"client must be a redis.Redis or a redis.RedisCluster, not {kind}")
        if not isinstance(name, str | bytes):
            raise TypeError(f"key must be str or bytes, not {type(name).__name__}")
        self._client: Any = client
        self.name: bytes = self._client.get_encoder().encode(name)
        self._send_once = self._to_node if isinstance(client, RedisCluster) else self._to_server

    def read(self, command: str, *arguments: object) -> Any:
        return self._send(command, self.name, *arguments)

    def write(self, command: str, *arguments: object) -> Any:
        return self._send_once(command, self.name, *arguments)

    def read_script(self, script: Script, *arguments: object) -> Any:
        return script.run(self._send, b"1", self.name, *arguments)

    def write_script(self, script: Script, *arguments: object) -> Any:
        return script.run(self._send_once, b"1", self.name, *arguments)

    def replace(self, size: int, pairs: Iterator[tuple[float, bytes]]) -> None:
        """Builds `size` (score, member) pairs under another name, then renames that to this key."""
        if size == 0:
            self.write("UNLINK")
            return
        temporary = self._temporary_name()
        WRITES.run(self._send, 2, self.name, temporary, "begin_upload", _UPLOAD_TTL, *next(pairs))
        chunks = iter(lambda: list(chain.from_iterable(islice(pairs, _CHUNK))), [])
        while trip := list(islice(chunks, _CHUNKS_PER_TRIP)):
            with self._client.pipeline(transaction=False) as pipeline:
                for chunk in trip:
                    pipeline.execute_command("ZADD", temporary, *chunk)
                pipeline.expire(temporary, _UPLOAD_TTL).execute()
        WRITES.run(self._send_once, 2, self.name, temporary, "finish_upload", size)

    def _temporary_name(self) -> bytes:
        """A new name in this key's cluster slot.

        Not every key can be put in braces, and an ACL may demand its prefix, so this tries
        suffixes: one if the key has a hash tag, otherwise about 16,000.
        """
        slot, prefix = key_slot(self.name), self.name + b":upload:"
        names = (b"%s%x" % (prefix, number) for number in count(secrets.randbits(96)))
        return next(name for name in names if key_slot(name) == slot)

    def _send(self, *command: object) -> Any:
        return self._client.execute_command(*command, **_RAW)

    def _to_node(self, *command: object) -> Any:
        # Told which node, a cluster client still follows redirections but does not retry.
        node = self._client.get_node_from_key(self.name)
        return self._client.execute_command(*command, target_nodes=node, **_RAW)

    def _to_server(self, *command: object) -> Any:
        if self._client.connection:
            with self._client.single_connection_lock:
                return _exchange(self._client.connection, command)
        connection = self._client.connection_pool.get_connection()
        try:
            return _exchange(connection, command)
        finally:
            self._client.connection_pool.release(connection)


def _exchange(connection: Any, command: Sequence[object]) -> Any:
    connection.send_command(*command)
    return connection.read_response(disable_decoding=True)
