"""How commands about one cluster slot reach the server, on a blocking or an asyncio client.

Everything above this module is written once, as coroutines. On a blocking client they never
suspend, so `finish` runs one to its end with no event loop.

Commands go straight to the client's connections. `execute_command` would send a write again when
its reply is lost, which would double an increment or drop a popped entry; it would also decode
replies, and answer from a client-side cache.
"""

from __future__ import annotations

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import redis.asyncio
from redis import exceptions
from redis.connection import CacheProxyConnection

from ._scripts import Script

_T = TypeVar("_T")

Command = Sequence[Any]  # its name as bytes, which no client-side cache knows, then its arguments

_LOST = exceptions.ConnectionError, exceptions.TimeoutError
_CLUSTER_DOWN = exceptions.ClusterDownError, exceptions.SlotNotCoveredError
_WORDS_PER_PIECE = 2048
_MAX_REDIRECTIONS = 16
_REDIRECTION_PAUSE, _FAILOVER_PAUSE = 0.05, 0.25  # seconds


def finish(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """The result of a coroutine that uses a BlockingTransport."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]
    raise AssertionError("a coroutine on a blocking client has suspended")


class Wait(NamedTuple):
    """How long to wait for a reply, in seconds."""

    extra: float = 0  # beyond the client's own timeout
    limit: float | None = None  # in place of it


USUAL_WAIT = Wait()


class Transport(ABC):
    """Sends commands about keys in the slot of `key`. Strings in replies are always bytes.

    A read is retried as the client's `retry` says. Anything else runs at most once: it is sent
    again only if it never left, or if a cluster answered that it had not run it.
    """

    _CLIENTS: tuple[type, type]  # for one server, and for a cluster
    _PIPELINES: tuple[type, ...]
    _WRONG_CLIENT: str

    def __init__(self, client: Any, key: str | bytes) -> None:
        self.client = client
        if isinstance(client, self._PIPELINES) or not isinstance(client, self._CLIENTS):
            kind = f"{type(client).__module__}.{type(client).__name__}"
            raise TypeError(self._WRONG_CLIENT.format(kind))
        if not isinstance(key, str | bytes):
            raise TypeError(f"key must be str or bytes, not {type(key).__name__}")
        self._encode: Callable[[Any], bytes] = self.client.get_encoder().encode
        self.key = self._encode(key)
        self.is_cluster = isinstance(client, self._CLIENTS[1])

    async def read(self, *command: Any, wait: Wait = USUAL_WAIT) -> Any:
        return (await self.send([command], True, wait))[0]

    async def write(self, *command: Any, wait: Wait = USUAL_WAIT) -> Any:
        return (await self.send([command], False, wait))[0]

    async def run(
        self, script: Script, keys: Sequence[bytes], *arguments: Any, wait: Wait = USUAL_WAIT
    ) -> Any:
        """A script's text is sent only to a server that does not have it."""
        rest = len(keys), *keys, *arguments
        try:
            return (await self.send([script.by_digest + rest], script.is_read, wait))[0]
        except exceptions.NoScriptError:
            return (await self.send([script.by_text + rest], script.is_read, wait))[0]

    async def transact(self, commands: Sequence[Command], wait: Wait = USUAL_WAIT) -> list[Any]:
        """Runs commands as one atomic write. Unlike one long script, that makes nobody BUSY."""
        # Were MULTI refused, as an ACL can, the commands that follow it would run one by one.
        await self.send([(b"MULTI",), (b"EXEC",)], True)
        replies = await self.send([(b"MULTI",), *commands, (b"EXEC",)], False, wait)
        return _without_errors(replies[-1])

    async def send(
        self, commands: Sequence[Command], repeatable: bool, wait: Wait = USUAL_WAIT
    ) -> list[Any]:
        """The replies to a pipeline, or its first error."""
        if self.is_cluster:
            return await self._send_to_cluster(commands, repeatable, wait)
        owner, connection = await self._acquire(None)
        try:
            return await self._exchange(connection, commands, repeatable, wait)
        finally:
            await self._release(owner, connection)

    def _pack(self, commands: Sequence[Command]) -> list[bytes]:
        """RESP, in a third of redis-py's time. A timeout is for one piece, so those stay small."""
        pieces, encode = [], self._encode
        for command in commands:
            words = [word if type(word) is bytes else encode(word) for word in command]
            lines = [b"$%d\r\n%b\r\n" % (len(word), word) for word in words]
            lines.insert(0, b"*%d\r\n" % len(words))
            for first in range(0, len(lines), _WORDS_PER_PIECE):
                pieces.append(b"".join(lines[first : first + _WORDS_PER_PIECE]))
        return pieces

    async def _send_to_cluster(
        self, commands: Sequence[Command], repeatable: bool, wait: Wait
    ) -> list[Any]:
        retries, redirections, importer = self.client.retry.get_retries(), _MAX_REDIRECTIONS, None
        while True:
            node, is_sent = None, False
            try:
                node = importer or await self._primary()
                owner, connection = await self._acquire(node)
                try:
                    is_sent = True
                    if importer:
                        return await self._exchange_asking(connection, commands, wait)
                    return await self._exchange(connection, commands, False, wait)
                finally:
                    await self._release(owner, connection)
            except (exceptions.AskError, exceptions.TryAgainError) as error:
                if (redirections := redirections - 1) < 0:
                    raise
                importer = await self._follow(error, node, redirections)
            except (*_LOST, *_CLUSTER_DOWN) as error:
                may_have_run = is_sent and not repeatable and isinstance(error, _LOST)
                # One more try than the client's retries, since the first may only find a failover.
                if may_have_run or retries < 0 or not is_outage(error):
                    raise
                retries, importer = retries - 1, None
                if not await self._refresh(node):
                    await self.sleep(_FAILOVER_PAUSE)

    async def _exchange_asking(
        self, connection: Any, commands: Sequence[Command], wait: Wait
    ) -> list[Any]:
        """ASKING lasts for one command, or one transaction."""
        if commands[0][0] == b"MULTI":
            return (await self._exchange(connection, [(b"ASKING",), *commands], False, wait))[1:]
        each = [part for command in commands for part in ((b"ASKING",), command)]
        return (await self._exchange(connection, each, False, wait))[1::2]

    async def _follow(self, error: Exception, node: Any, redirections_left: int) -> Any:
        """Prepares to ask again. Returns the node that is importing the slot, if that is next."""
        if isinstance(error, exceptions.MovedError):
            if await self._refresh(node):
                return None
        elif isinstance(error, exceptions.AskError):
            host, port = self.client.nodes_manager.remap_host_port(error.host, error.port)
            if importer := self.client.get_node(host=host, port=port):
                return importer
            await self._refresh(node)  # a client hears of a new node once that has a slot
        if redirections_left < _MAX_REDIRECTIONS - 2:
            await self.sleep(_REDIRECTION_PAUSE)
        return None

    async def _refresh(self, node: Any) -> bool:
        """Has the client find the slot's primary again. Whether that is another than `node`."""
        with suppress(exceptions.RedisError, exceptions.RedisClusterException):
            if node is None or (await self._primary()).name == node.name:
                await self._reload_slots()
            return node is not None and bool((await self._primary()).name != node.name)
        return False

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def _primary(self) -> Any: ...

    @abstractmethod
    async def _reload_slots(self) -> None: ...

    @abstractmethod
    async def _acquire(self, node: Any) -> tuple[Any, Any]:
        """What to release a connection to, and the connection, which the server has not closed."""

    @abstractmethod
    async def _release(self, owner: Any, connection: Any) -> None: ...

    @abstractmethod
    async def _exchange(
        self, connection: Any, commands: Sequence[Command], retry: bool, wait: Wait
    ) -> list[Any]: ...


def is_outage(error: Exception) -> bool:
    """redis-py counts a wrong password and a full pool as connection errors too."""
    is_full = isinstance(error, exceptions.MaxConnectionsError)
    return not is_full and not isinstance(error, exceptions.AuthenticationError)


def _has_cache(connection: Any) -> bool:
    return type(connection) is CacheProxyConnection


def _without_errors(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies


class BlockingTransport(Transport):
    _CLIENTS = redis.Redis, redis.RedisCluster
    _PIPELINES = redis.client.Pipeline, redis.cluster.ClusterPipeline
    _WRONG_CLIENT = (
        "client must be a redis.Redis or a redis.RedisCluster, not {}; "
        "the classes named Async take asyncio clients"
    )

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def _primary(self) -> Any:
        return self.client.get_node_from_key(self.key)

    async def _reload_slots(self) -> None:
        self.client.nodes_manager.initialize()

    async def _acquire(self, node: Any) -> tuple[Any, Any]:
        client = self.client if node is None else self.client.get_redis_connection(node)
        if not (connection := client.connection):
            return client, client.connection_pool.get_connection()
        client.single_connection_lock.acquire()
        try:
            try:
                connection.can_read()
            except (*_LOST, OSError):
                connection.disconnect()
                connection.connect()
        except BaseException:
            client.single_connection_lock.release()
            raise
        return client, connection

    async def _release(self, owner: Any, connection: Any) -> None:
        if connection is owner.connection:
            owner.single_connection_lock.release()
        else:
            owner.connection_pool.release(connection)

    async def _exchange(
        self, connection: Any, commands: Sequence[Command], retry: bool, wait: Wait
    ) -> list[Any]:
        if not retry:
            return self._converse(connection, commands, wait)
        return connection.retry.call_with_retry(  # type: ignore[no-any-return]
            lambda: self._converse(connection, commands, wait), lambda _: connection.disconnect()
        )

    def _converse(self, connection: Any, commands: Sequence[Command], wait: Wait) -> list[Any]:
        replies, has_error = [], False
        try:
            if _has_cache(connection):
                # Only send_command tells it that the reply is not to the last command it cached.
                connection.send_command(*commands[0])
                connection.send_packed_command(self._pack(commands[1:]), check_health=False)
            else:
                connection.send_packed_command(self._pack(commands))
            for _ in commands:
                if wait is not USUAL_WAIT:
                    is_ready = connection.can_read(wait.limit or wait.extra)
                    if wait.limit and not is_ready:
                        raise exceptions.TimeoutError("Timeout waiting for a reply")
                try:
                    replies.append(connection.read_response(disable_decoding=True))
                except exceptions.ResponseError as error:
                    replies.append(error)
                    has_error = True
        except BaseException:
            connection.disconnect()  # or the next command would get this one's reply
            raise
        return _without_errors(replies) if has_error else replies


class AsyncTransport(Transport):
    _CLIENTS = redis.asyncio.Redis, redis.asyncio.RedisCluster
    _PIPELINES = redis.asyncio.client.Pipeline, redis.asyncio.cluster.ClusterPipeline
    _WRONG_CLIENT = "client must be a redis.asyncio.Redis or a redis.asyncio.RedisCluster, not {}"

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def _primary(self) -> Any:
        await self.client.initialize()
        return self.client.get_node_from_key(self.key)

    async def _reload_slots(self) -> None:
        await self.client.nodes_manager.initialize()

    async def _acquire(self, node: Any) -> tuple[Any, Any]:
        client = self.client
        if node is not None:
            owner, connection = node, node.acquire_connection()
        elif client.single_connection_client:
            await client.initialize()
            await client._single_conn_lock.acquire()
            owner, connection = client._single_conn_lock, client.connection
        else:
            return client.connection_pool, await client.connection_pool.get_connection()
        try:
            if connection.is_connected and await self._is_closed(connection):
                await connection.disconnect(nowait=True)
            if not connection.is_connected:
                await connection.connect()
        except BaseException:
            await self._release(owner, connection)
            raise
        return owner, connection

    @staticmethod
    async def _is_closed(connection: Any) -> bool:
        can_read = getattr(connection, "can_read", None) or connection.can_read_destructive  # < 8
        try:
            return bool(await can_read())
        except (*_LOST, OSError):
            return True

    async def _release(self, owner: Any, connection: Any) -> None:
        if isinstance(owner, asyncio.Lock):
            owner.release()
        elif not self.is_cluster:
            await owner.release(connection)
        elif self.client.nodes_manager.nodes_cache.get(owner.name) is not owner:
            await connection.disconnect(nowait=True)  # the client has dropped that node's pool
        elif hasattr(owner, "release"):
            owner.release(connection)
        else:  # redis-py 6.0 and 6.1
            owner._free.append(connection)

    async def _exchange(
        self, connection: Any, commands: Sequence[Command], retry: bool, wait: Wait
    ) -> list[Any]:
        if not retry:
            return await self._converse(connection, commands, wait)
        return await connection.retry.call_with_retry(  # type: ignore[no-any-return]
            lambda: self._converse(connection, commands, wait),
            lambda _: connection.disconnect(nowait=True),
        )

    async def _converse(
        self, connection: Any, commands: Sequence[Command], wait: Wait
    ) -> list[Any]:
        replies, has_error, usual = [], False, connection.socket_timeout
        if wait is not USUAL_WAIT:
            connection.socket_timeout = wait.limit or (usual and usual + wait.extra)
        try:
            await connection.send_packed_command(self._pack(commands))
            for _ in commands:
                try:
                    replies.append(await connection.read_response(disable_decoding=True))
                except exceptions.ResponseError as error:
                    replies.append(error)
                    has_error = True
        except BaseException:
            await connection.disconnect(nowait=True)
            raise
        finally:
            if wait is not USUAL_WAIT:
                connection.socket_timeout = usual
        return _without_errors(replies) if has_error else replies
