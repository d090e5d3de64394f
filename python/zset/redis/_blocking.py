"""The calls on a blocking client, as a mapping. _blocking.pyi has their exact types."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

import redis

from .._scalars import plain
from ._calls import SetCalls, SetOptions
from ._store import Local
from ._transport import BlockingTransport, finish
from ._views import Items, Keys, Values

# Operators and views stand for these.
_ASYNC_ONLY = "size", "contains", "range_by_rank", "remove_by_rank"


def _blocking(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(self: RedisZSet, /, *arguments: Any, **options: Any) -> Any:
        return finish(method(self._calls, *arguments, **options))

    call.__qualname__ = f"RedisZSet.{method.__name__}"
    return call


def _with_blocking_calls(cls: type[RedisZSet]) -> type[RedisZSet]:
    for name in dir(SetCalls):
        if not name.startswith("_") and name not in _ASYNC_ONLY:
            setattr(cls, name, _blocking(getattr(SetCalls, name)))
    return cls


@_with_blocking_calls
class RedisZSet(SetOptions, MutableMapping[Any, Any]):
    """A sorted set that lives at `key`, with ZSet's answers and errors. Each call is atomic.

    RedisZSet(client, key, **options) takes a redis-py client, and ZSet's options but for `clock`
    and the listpack limits. A write is never repeated: after a connection error it has happened
    whole or not at all.
    """

    def __init__(
        self, client: redis.Redis | redis.RedisCluster, key: str | bytes, **options: Any
    ) -> None:
        self._calls = SetCalls(BlockingTransport(client, key), options)
        self._empty, self._store = self._calls._empty, self._calls._store

    def __len__(self) -> int:
        return finish(self._store.size())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())

    def __reversed__(self) -> Iterator[Any]:
        return reversed(self.keys())

    def __contains__(self, member: object) -> bool:
        return finish(self._calls.get(member)) is not None

    def __getitem__(self, member: Any) -> Any:
        score = finish(self._calls.get(member))
        return self._empty[member] if score is None else score  # which raises

    def __setitem__(self, member: Any, score: Any) -> None:
        finish(self._calls._assign(member, score))

    def __delitem__(self, member: Any) -> None:
        if isinstance(member, slice) or not finish(self._calls.discard(member)):
            del self._empty[member]  # raises

    def __copy__(self) -> Local:
        return finish(self._calls.download())

    def __deepcopy__(self, memo: object) -> Local:
        return self.__copy__()

    def keys(self, *, reverse: bool = False) -> Keys[Any]:
        """A live view of the members, which also indexes, slices and deletes by rank."""
        return Keys(self, self._store, *self._direction(reverse))

    def values(self, *, reverse: bool = False) -> Values[Any]:
        """Such a view of the scores."""
        return Values(self, self._store, *self._direction(reverse))

    def items(self, *, reverse: bool = False) -> Items[Any, Any]:
        """Such a view of the entries."""
        return Items(self, self._store, *self._direction(reverse))

    def _direction(self, reverse: bool) -> tuple[bool, bool]:
        self._empty.keys(reverse=reverse)  # validates the flag
        return reverse, self._calls._down(plain(reverse))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a snapshot of what `download` returns to a file."""
        self.__copy__().save(path)
