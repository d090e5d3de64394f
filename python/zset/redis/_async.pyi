from collections.abc import (
    Iterable,
    Sequence,
)
from typing import (
    Any,
    Generic,
    Literal,
    SupportsIndex,
    TypeAlias,
    overload,
)

import redis.asyncio
from _typeshed import StrOrBytesPath
from typing_extensions import Unpack

from .._like import (
    _M,
    _P,
    _S,
    _T,
    _Exclude,
    _Page,
    _Place,
    _Pop,
    _Range,
    _Rank,
    _Ranking,
    _Sample,
    _Search,
    _Write,
)
from .._outcome import Outcome
from .._zset import (
    _A,
    _B,
    ZSet,
    _Bound,
    _Carried,
    _Member,
    _Number,
    _Rows,
    _Seconds,
    _Single,
    _Ties,
    _Unit,
)
from ._blocking import _Options

_Client: TypeAlias = redis.asyncio.Redis | redis.asyncio.RedisCluster

class AsyncRedisZSet(Generic[_M, _S, _P]):
    @overload
    def __init__(
        self: AsyncRedisZSet[str, float, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: AsyncRedisZSet[str, _Single, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        scores: type[_Single],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: AsyncRedisZSet[str, tuple[_A, _B], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        scores: tuple[type[_A], type[_B]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: AsyncRedisZSet[str, tuple[Any, ...], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        scores: Sequence[type[float]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: AsyncRedisZSet[_Member, float, _Carried],
        client: _Client,
        key: str | bytes,
        *,
        members: type[_Member],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: AsyncRedisZSet[_Member, _Single, _Carried],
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
        self: AsyncRedisZSet[_Member, tuple[_A, _B], _Carried],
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
        self: AsyncRedisZSet[_Member, tuple[Any, ...], _Carried],
        client: _Client,
        key: str | bytes,
        *,
        members: type[_Member],
        scores: Sequence[type[float]],
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @property
    def scores(self) -> Any: ...
    @property
    def members(self) -> type[_M]: ...
    @property
    def descending(self) -> Any: ...
    @property
    def ties(self) -> _Ties: ...
    @property
    def payloads(self) -> type[_P] | None: ...
    @property
    def ttl(self) -> float | None: ...
    @property
    def max_size(self) -> int | None: ...
    async def size(self) -> int: ...
    async def contains(self, member: object) -> bool: ...
    async def range_by_rank(
        self, start: _Rank = 0, stop: _Rank = None, *, reverse: bool = False
    ) -> list[tuple[_M, _S]]: ...
    async def remove_by_rank(
        self, start: _Rank = 0, stop: _Rank = None, *, reverse: bool = False
    ) -> int: ...
    @overload
    async def get(self, member: _M, default: None = None) -> _S | None: ...
    @overload
    async def get(self, member: _M, default: _S) -> _S: ...
    @overload
    async def get(self, member: _M, default: _T) -> _S | _T: ...
    async def get_many(self, members: Iterable[_M]) -> list[_S | None]: ...
    @overload
    async def pop(self, member: _M) -> _S: ...
    @overload
    async def pop(self, member: _M, default: _S) -> _S: ...
    @overload
    async def pop(self, member: _M, default: _T) -> _S | _T: ...
    async def discard(self, member: _M) -> bool: ...
    async def setdefault(self, member: _M, default: _S | _Number | None = None) -> _S: ...
    async def update(
        self, items: _Rows[_M, _S | _Number, _P] = (), /, **more: _S | _Number
    ) -> None: ...
    async def clear(self) -> None: ...
    async def add(
        self,
        member: _M,
        score: _S | _Number,
        *,
        payload: _P | None = None,
        **options: Unpack[_Write],
    ) -> Outcome: ...
    @overload
    async def add_many(
        self, items: _Rows[_M, _S | _Number, _P], **options: Unpack[_Write]
    ) -> tuple[int, int]: ...
    @overload
    async def add_many(
        self, items: Iterable[_M], scores: Iterable[_S | _Number], **options: Unpack[_Write]
    ) -> tuple[int, int]: ...
    @overload
    async def incr(
        self,
        member: _M,
        by: _S | _Number = 1,
        *,
        payload: _P | None = None,
        ttl: _Seconds | None = None,
    ) -> _S: ...
    @overload
    async def incr(
        self,
        member: _M,
        by: _S | _Number = 1,
        *,
        payload: _P | None = None,
        **options: Unpack[_Write],
    ) -> _S | None: ...
    async def get_payload(self, member: _M) -> _P | None: ...
    async def set_payload(self, member: _M, payload: _P | None) -> None: ...
    async def get_ttl(self, member: _M) -> float | None: ...
    async def set_ttl(self, member: _M, ttl: _Seconds) -> None: ...
    @overload
    async def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    async def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[True],
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    async def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: bool,
        **options: Unpack[_Range],
    ) -> list[tuple[Any, ...]]: ...
    @overload
    async def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Pop],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    async def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[True],
        **options: Unpack[_Pop],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    async def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: bool,
        **options: Unpack[_Pop],
    ) -> list[tuple[Any, ...]]: ...
    async def count_by_score(
        self, min: _Bound = None, max: _Bound = None, **options: Unpack[_Exclude]
    ) -> int: ...
    async def remove_by_score(
        self, min: _Bound = None, max: _Bound = None, **options: Unpack[_Exclude]
    ) -> int: ...
    async def sum_by_score(
        self, min: _Bound = None, max: _Bound = None, **options: Unpack[_Exclude]
    ) -> _S: ...
    async def sum_by_rank(
        self, start: _Rank = 0, stop: _Rank = None, *, reverse: bool = False
    ) -> _S: ...
    @overload
    async def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    async def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        with_payloads: Literal[True],
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    async def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        with_payloads: bool,
        **options: Unpack[_Range],
    ) -> list[tuple[Any, ...]]: ...
    async def count_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        **options: Unpack[_Exclude],
    ) -> int: ...
    async def remove_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        **options: Unpack[_Exclude],
    ) -> int: ...
    @overload
    async def pop_min(self, *, with_payloads: Literal[False] = False) -> tuple[_M, _S]: ...
    @overload
    async def pop_min(self, *, with_payloads: Literal[True]) -> tuple[_M, _S, _P | None]: ...
    @overload
    async def pop_min(self, *, with_payloads: bool) -> tuple[Any, ...]: ...
    @overload
    async def pop_max(self, *, with_payloads: Literal[False] = False) -> tuple[_M, _S]: ...
    @overload
    async def pop_max(self, *, with_payloads: Literal[True]) -> tuple[_M, _S, _P | None]: ...
    @overload
    async def pop_max(self, *, with_payloads: bool) -> tuple[Any, ...]: ...
    async def popitem(self) -> tuple[_M, _S]: ...
    async def rank(self, member: _M, **options: Unpack[_Ranking]) -> int | None: ...
    @overload
    async def standings(
        self,
        limit: _Rank,
        *,
        offset: SupportsIndex = 0,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S]]: ...
    @overload
    async def standings(
        self,
        limit: _Rank,
        *,
        offset: SupportsIndex = 0,
        with_payloads: Literal[True],
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    async def standings(
        self,
        limit: _Rank,
        *,
        offset: SupportsIndex = 0,
        with_payloads: bool,
        **options: Unpack[_Ranking],
    ) -> list[tuple[Any, ...]]: ...
    @overload
    async def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S]]: ...
    @overload
    async def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        with_payloads: Literal[True],
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    async def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        with_payloads: bool,
        **options: Unpack[_Ranking],
    ) -> list[tuple[Any, ...]]: ...
    @overload
    async def trim(
        self, size: SupportsIndex, *, reverse: bool = False, with_payloads: Literal[False] = False
    ) -> list[tuple[_M, _S]]: ...
    @overload
    async def trim(
        self, size: SupportsIndex, *, reverse: bool = False, with_payloads: Literal[True]
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    async def trim(
        self, size: SupportsIndex, *, reverse: bool = False, with_payloads: bool
    ) -> list[tuple[Any, ...]]: ...
    @overload
    async def page(
        self,
        limit: SupportsIndex,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Page],
    ) -> tuple[list[tuple[_M, _S]], str | None]: ...
    @overload
    async def page(
        self, limit: SupportsIndex, *, with_payloads: Literal[True], **options: Unpack[_Page]
    ) -> tuple[list[tuple[_M, _S, _P | None]], str | None]: ...
    @overload
    async def page(
        self, limit: SupportsIndex, *, with_payloads: bool, **options: Unpack[_Page]
    ) -> tuple[list[tuple[Any, ...]], str | None]: ...
    async def cursor(self, member: _M, *, reverse: bool = False) -> str | None: ...
    @overload
    async def sample(
        self,
        count: SupportsIndex,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Sample],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    async def sample(
        self, count: SupportsIndex, *, with_payloads: Literal[True], **options: Unpack[_Sample]
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    async def sample(
        self, count: SupportsIndex, *, with_payloads: bool, **options: Unpack[_Sample]
    ) -> list[tuple[Any, ...]]: ...
    async def geo_add(
        self, member: _M, *, payload: _P | None = None, **options: Unpack[_Place]
    ) -> Outcome: ...
    async def geo_position(self, member: _M) -> tuple[float, float] | None: ...
    async def geo_hash(self, member: _M) -> str | None: ...
    async def geo_distance(self, a: _M, b: _M, *, unit: _Unit = "m") -> float | None: ...
    @overload
    async def geo_search(
        self,
        *,
        member: _M | None = None,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Search],
    ) -> list[tuple[_M, float]]: ...
    @overload
    async def geo_search(
        self, *, member: _M | None = None, with_payloads: Literal[True], **options: Unpack[_Search]
    ) -> list[tuple[_M, float, _P | None]]: ...
    @overload
    async def geo_search(
        self, *, member: _M | None = None, with_payloads: bool, **options: Unpack[_Search]
    ) -> list[tuple[Any, ...]]: ...
    async def copy(self) -> ZSet[_M, _S, _P]: ...
    async def subset(self, members: Iterable[_M]) -> ZSet[_M, _S, _P]: ...
    async def serialize(self) -> bytes: ...
    async def save(self, path: StrOrBytesPath) -> None: ...
    async def incr_many(
        self,
        members: Iterable[_M],
        by: _S | _Number | Iterable[_S | _Number] = 1,
        *,
        ttl: _Seconds | None = None,
    ) -> None: ...
    async def discard_many(self, members: Iterable[_M]) -> int: ...
    async def rank_many(
        self, members: Iterable[_M], **options: Unpack[_Ranking]
    ) -> list[int | None]: ...
    async def geo_add_many(
        self,
        members: Iterable[_M],
        lons: Iterable[_Number],
        lats: Iterable[_Number],
        *,
        nx: bool = False,
        xx: bool = False,
    ) -> tuple[int, int]: ...
    async def upload(self, zset: ZSet[_M, Any, Any]) -> None: ...
    async def download(self) -> ZSet[_M, _S, _P]: ...
    async def expire(self, seconds: _Seconds) -> bool: ...
