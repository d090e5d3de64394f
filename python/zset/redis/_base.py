"""What the calls of a set share. They are coroutines, for AsyncRedisZSet and RedisZSet alike."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .._scalars import all_plain, plain
from .._times import duration
from .._zset import ZSet
from ._encoded import EncodedStore
from ._plain import PlainStore
from ._store import Local, Store
from ._transport import Transport

_Method = TypeVar("_Method", bound=Callable[..., Any])

OPTIONS = "scores", "members", "descending", "ties", "payloads", "ttl", "max_size"


def is_plain(z: Local) -> bool:
    """Whether Redis's own sorted set can hold a set with these options."""
    return (z.scores, z.ties, z.payloads, z.ttl, z.max_size) == (float, "member", None, None, None)


def seconds(ttl: Any) -> float | None:
    return None if ttl is None else duration("ttl", ttl)


def _plain_or_same(value: Any) -> Any:
    """A valid argument that `plain` rejects is a row of fields or a duration, and is kept."""
    try:
        return plain(value)
    except TypeError:
        return value


def checked(method: _Method) -> _Method:
    """First makes the call on an empty ZSet, which raises for bad arguments as any would.

    The method then gets their plain values, so a flag is true or false as it seems.
    """
    check = getattr(ZSet, method.__name__)
    adds = method.__name__ in ("add", "incr", "geo_add")

    @functools.wraps(method)
    async def call(self: Calls, /, *arguments: Any, **options: Any) -> Any:
        try:  # noqa: SIM105, since suppress() would cost a twentieth of a call
            check(self._empty.copy() if adds else self._empty, *arguments, **options)
        except KeyError:
            pass
        if not all_plain(arguments) or (options and not all_plain(options.values())):
            arguments = tuple(map(_plain_or_same, arguments))
            options = {name: _plain_or_same(value) for name, value in options.items()}
        return await method(self, *arguments, **options)

    call.__doc__ = method.__doc__ or check.__doc__
    return cast(_Method, call)


class Calls:
    def __init__(self, transport: Transport, options: dict[str, Any]) -> None:
        if unknown := options.keys() - OPTIONS:
            raise TypeError(f"a set in Redis has no {min(unknown)} option")
        self._empty: Local = ZSet(**options)
        layout = PlainStore if is_plain(self._empty) else EncodedStore
        self._store: Store = layout(transport, self._empty)
        descending: Any = self._empty.descending
        self._descends: bool = descending[0] if isinstance(descending, tuple) else descending

    def _down(self, reverse: bool) -> bool:
        """Whether ranks in that direction count from the highest score."""
        return self._descends != bool(reverse)

    def _sought(self, member: Any) -> bytes | None:
        """A member to look up, or None if no set of this kind could hold it."""
        try:
            return self._store.encode_member(member)
        except (TypeError, ValueError, OverflowError):
            return None
