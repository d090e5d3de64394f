"""The half of RedisZSet that goes from members to scores."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from itertools import chain
from typing import Any, Literal, TypeVar, cast, overload

from redis import Redis, RedisCluster

from .. import Outcome, ZSet
from .._arrays import lookup_column, pairs
from .._scalars import all_plain, plain
from ._codec import Codec, Member, as_score, flag_words
from ._key import WRITES, Key
from ._views import Items, Keys, Values

_Method = TypeVar("_Method", bound=Callable[..., Any])
_Default = TypeVar("_Default")
_MISSING: Any = object()
_LOCAL_KEYWORDS = frozenset(["before", "dense", "payload", "ttl", "weighted", "with_payloads"])
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}  # quicker than calling Outcome


def checked(method: _Method) -> _Method:
    """Has ZSet's method of the same name validate the arguments, then passes their plain values."""
    check = getattr(ZSet, method.__name__)

    @functools.wraps(method)
    def call(self: RedisMapping[Any], /, *arguments: Any, **options: Any) -> Any:
        if options and not _LOCAL_KEYWORDS.isdisjoint(options):
            raise TypeError(
                f"RedisZSet.{method.__name__}() takes no {min(_LOCAL_KEYWORDS & options.keys())}=: "
                "only a local ZSet does"
            )
        check(self._empty.copy(), *arguments, **options)
        if not all_plain(arguments) or (options and not all_plain(options.values())):
            arguments = tuple(map(plain, arguments))
            options = {name: plain(value) for name, value in options.items()}
        return method(self, *arguments, **options)

    call.__doc__ = method.__doc__ or check.__doc__
    return cast(_Method, call)


def require_redis_options(options: ZSet[Any, Any, Any]) -> None:
    if isinstance(options.scores, tuple):
        raise ValueError("RedisZSet cannot hold scores with several fields")
    for name in "payloads", "ttl", "max_size":
        if getattr(options, name) is not None:
            raise ValueError(f"RedisZSet cannot keep the {name} option: only a local ZSet has it")
    if options.scores is not float:
        raise ValueError("Redis cannot hold scores=int exactly: its scores are floats")
    if options.ties != "member":
        raise ValueError("Redis cannot keep ties='arrival': it orders equal scores by member")


class RedisMapping(MutableMapping[Member, float]):
    def __init__(
        self,
        client: Redis | RedisCluster,
        key: str | bytes,
        *,
        members: type[Member] = str,  # type: ignore[assignment]
        descending: bool = False,
        scores: type[float] = float,
        ties: Literal["member"] = "member",
        payloads: None = None,
        ttl: None = None,
        max_size: None = None,
    ) -> None:
        self._empty: ZSet[Member, float] = ZSet(
            members=members,
            descending=descending,
            scores=scores,
            ties=ties,
            payloads=payloads,
            ttl=ttl,
            max_size=max_size,
        )
        require_redis_options(self._empty)
        self._codec: Codec[Member] = Codec(self._empty.members)
        self._key = Key(client, key)

    @property
    def members(self) -> type[Member]:
        return self._empty.members

    @property
    def descending(self) -> bool:
        return self._empty.descending

    @property
    def scores(self) -> type[float]:
        return self._empty.scores

    @property
    def ties(self) -> str:
        return self._empty.ties

    def __len__(self) -> int:
        return int(self._key.read("ZCARD"))

    def __iter__(self) -> Iterator[Member]:
        return iter(self.keys())

    def __reversed__(self) -> Iterator[Member]:
        return reversed(self.keys())

    def __getitem__(self, member: Member) -> float:
        sought = self._lookup_bytes(member)
        if sought is None or (score := self._key.read("ZSCORE", sought)) is None:
            return self._empty[member]  # raises
        return as_score(score)

    @checked
    def __setitem__(self, member: Member, score: float) -> None:
        self._key.write("ZADD", as_score(score), self._codec.encode(member))

    def __delitem__(self, member: Member) -> None:
        if isinstance(member, slice) or not self.discard(member):
            del self._empty[member]  # raises

    def __contains__(self, member: Any) -> bool:
        return self.get(member) is not None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self._key.name!r}>"

    @overload
    def get(self, member: Member, default: None = None) -> float | None: ...
    @overload
    def get(self, member: Member, default: _Default) -> float | _Default: ...
    def get(self, member: Member, default: Any = None) -> Any:
        """A member's score, or `default`."""
        sought = self._lookup_bytes(member)
        score = None if sought is None else self._key.read("ZSCORE", sought)
        return default if score is None else as_score(score)

    def get_many(self, members: Iterable[object]) -> list[float | None]:
        """The score of each member, or None."""
        sought = [self._lookup_bytes(member) for member in lookup_column(members, "members")]
        asked = [member for member in sought if member is not None]
        replies = iter(self._key.read("ZMSCORE", *asked) if asked else ())
        scores = (None if member is None else next(replies) for member in sought)
        return [None if score is None else as_score(score) for score in scores]

    @checked
    def discard(self, member: Member) -> bool:
        return bool(self._key.write("ZREM", self._codec.encode(member)))

    @overload
    def pop(self, member: Member) -> float: ...
    @overload
    def pop(self, member: Member, default: _Default) -> float | _Default: ...
    def pop(self, member: Member, default: Any = _MISSING) -> Any:
        """Removes a member and returns its score; if it is absent, `default` or KeyError."""
        self._empty.pop(member, None)
        score = self._key.write_script(WRITES, b"pop", self._codec.encode(plain(member)))
        if score is None and default is _MISSING:
            raise KeyError(member)
        return default if score is None else as_score(score)

    def setdefault(self, member: Member, default: float | None = None) -> float:
        """The member's score, after adding it with `default` if it was absent."""
        if default is None:
            score = self.get(member)
            return self._empty.setdefault(member) if score is None else score  # raises
        self._empty.copy().setdefault(member, default)
        entry = as_score(plain(default)), self._codec.encode(plain(member))
        return as_score(self._key.write_script(WRITES, b"setdefault", *entry))

    def update(self, items: Any = (), /, **scores: float) -> None:
        """Sets many scores at once, as dict.update does."""
        batch = self._empty.copy()
        batch.update(items, **scores)
        self.add_many(batch.items())

    def clear(self) -> None:
        """Removes every member, and with them the key and its expiry."""
        self._key.write("UNLINK")

    def keys(self, *, reverse: bool = False) -> Keys[Member]:
        """A live view of the members, which also indexes, slices and deletes by rank."""
        return Keys(self, self._view_down(reverse))

    def values(self, *, reverse: bool = False) -> Values:
        """Such a view of the scores."""
        return Values(self, self._view_down(reverse))

    def items(self, *, reverse: bool = False) -> Items[Member]:
        """Such a view of the entries."""
        return Items(self, self._view_down(reverse))

    @checked
    def add(
        self,
        member: Member,
        score: float,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
    ) -> Outcome:
        words = *flag_words(nx, xx, gt, lt), as_score(score), self._codec.encode(member)
        return _OUTCOMES[self._key.write_script(WRITES, b"add", *words)]

    def add_many(
        self,
        items: Mapping[Member, float] | Iterable[tuple[Member, float]],
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
    ) -> tuple[int, int]:
        """Adds entries as if one by one, and returns how many were added and how many updated."""
        # Each pair is read twice, which an iterator would not survive.
        entries: list[Any] = [
            tuple(pair) if type(pair) is not tuple and isinstance(pair, Iterator) else pair
            for pair in pairs(items)
        ]
        self._empty.copy().add_many(entries, nx=nx, xx=xx, gt=gt, lt=lt)
        if not all_plain(chain.from_iterable(entries)):
            entries = [(plain(member), plain(score)) for member, score in entries]
        words = self._codec.batch(entries), *flag_words(*map(plain, (nx, xx, gt, lt)))
        added, updated = self._key.write_script(WRITES, b"add_many", *words)
        return added, updated

    @checked
    def incr(
        self,
        member: Member,
        by: float = 1,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
    ) -> float | None:
        words = *flag_words(nx, xx, gt, lt), as_score(by), self._codec.encode(member)
        reply = self._key.write_script(WRITES, b"incr", *words)
        while isinstance(reply, list):  # the sum may be NaN or inexact, which ZSet decides
            (score,) = reply
            self._local([(member, float(score))]).incr(member, by, nx=nx, xx=xx, gt=gt, lt=lt)
            reply = self._key.write_script(WRITES, b"incr_from", score, *words)
        return None if reply is None else as_score(reply)

    def _down(self, reverse: bool) -> bool:
        """Whether ranks in that direction count from the highest score."""
        return self._empty.descending != bool(reverse)

    def _view_down(self, reverse: bool) -> bool:
        self._empty.keys(reverse=reverse)  # validates the flag
        return self._down(plain(reverse))

    def _local(self, entries: Iterable[tuple[Member, float]]) -> ZSet[Member, float]:
        local = self._empty.copy()
        local.add_many(entries)
        return local

    def _lookup_bytes(self, member: Any) -> bytes | None:
        """A member to look up, or None if no set of this kind could hold it."""
        try:
            self._empty.rank(member)
        except (TypeError, ValueError, OverflowError):
            return None
        return self._codec.encode(plain(member))
