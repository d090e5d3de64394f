from collections.abc import (
    MutableMapping,
    Sequence,
)
from typing import (
    Any,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    overload,
)

import redis
from typing_extensions import Unpack

from .._like import (
    _M,
    _P,
    _S,
    ZSetLike,
)
from .._zset import (
    _A,
    _B,
    ZSet,
    _Carried,
    _Member,
    _Seconds,
    _Single,
    _Ties,
)
from ._views import Items, Keys, Values

_Client: TypeAlias = redis.Redis | redis.RedisCluster

class _Options(TypedDict, total=False):
    descending: bool | Sequence[bool]
    ties: _Ties
    ttl: _Seconds | None
    max_size: SupportsIndex | None

class RedisZSet(ZSetLike[_M, _S, _P], MutableMapping[_M, _S]):
    @overload
    def __init__(
        self: RedisZSet[str, float, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[str, _Single, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        scores: type[_Single],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[str, tuple[_A, _B], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        scores: tuple[type[_A], type[_B]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[str, tuple[Any, ...], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        scores: Sequence[type[float]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[_Member, float, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        members: type[_Member],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[_Member, _Single, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        members: type[_Member],
        scores: type[_Single],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[_Member, tuple[_A, _B], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        members: type[_Member],
        scores: tuple[type[_A], type[_B]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: RedisZSet[_Member, tuple[Any, ...], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        members: type[_Member],
        scores: Sequence[type[float]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    # Read-only, but a subclass may use these names.
    payloads: type[_P] | None
    ttl: float | None
    max_size: int | None
    def keys(self, *, reverse: bool = False) -> Keys[_M]: ...
    def values(self, *, reverse: bool = False) -> Values[_S]: ...
    def items(self, *, reverse: bool = False) -> Items[_M, _S]: ...
    def upload(self, zset: ZSet[_M, Any, Any]) -> None: ...
    def download(self) -> ZSet[_M, _S, _P]: ...
    def expire(self, seconds: _Seconds) -> bool: ...
