from collections.abc import (
    Iterable,
    Iterator,
)
from typing import (
    Any,
    Literal,
    Protocol,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    overload,
    runtime_checkable,
)

from _typeshed import StrOrBytesPath
from typing_extensions import Never, Required, TypeVar, Unpack

from ._outcome import Outcome
from ._zset import ZSet, _Bound, _Number, _Rows, _Seconds, _Ties, _Unit

_M = TypeVar("_M", bound=str | bytes | int, default=str)
_S = TypeVar("_S", bound=float | tuple[float, ...], default=float)
_P = TypeVar("_P", bound=str | bytes, default=Never)
_T = TypeVar("_T")
_Rank: TypeAlias = SupportsIndex | None

# Keywords that go together.
class _Write(TypedDict, total=False):
    nx: bool
    xx: bool
    gt: bool
    lt: bool
    ttl: _Seconds | None

class _Exclude(TypedDict, total=False):
    exclude_min: bool
    exclude_max: bool

class _Pop(_Exclude, total=False):
    reverse: bool
    limit: _Rank

class _Range(_Pop, total=False):
    offset: SupportsIndex

class _Ranking(TypedDict, total=False):
    reverse: bool
    shared: bool
    dense: bool

class _Page(TypedDict, total=False):
    after: str | None
    before: str | None
    reverse: bool

class _Sample(TypedDict, total=False):
    replace: bool
    seed: _Rank
    weighted: bool

class _Place(TypedDict, total=False):
    lon: Required[_Number]
    lat: Required[_Number]
    nx: bool
    xx: bool
    ttl: _Seconds | None

class _Search(TypedDict, total=False):
    lon: _Number | None
    lat: _Number | None
    radius: _Number | None
    width: _Number | None
    height: _Number | None
    polygon: Iterable[Iterable[_Number]] | None
    unit: _Unit
    limit: _Rank
    reverse: bool

class _View(Protocol[_T]):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __reversed__(self) -> Iterator[_T]: ...
    @overload
    def __getitem__(self, rank: SupportsIndex, /) -> _T: ...
    @overload
    def __getitem__(self, ranks: slice, /) -> list[_T]: ...
    def __delitem__(self, ranks: SupportsIndex | slice, /) -> None: ...

@runtime_checkable
class ZSetLike(Protocol[_M, _S, _P]):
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
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_M]: ...
    def __reversed__(self) -> Iterator[_M]: ...
    def __contains__(self, member: object, /) -> bool: ...
    def __getitem__(self, member: _M, /) -> _S: ...
    def __setitem__(self, member: _M, score: _S | _Number, /) -> None: ...
    def __delitem__(self, member: _M, /) -> None: ...
    def keys(self, *, reverse: bool = False) -> _View[_M]: ...
    def values(self, *, reverse: bool = False) -> _View[_S]: ...
    def items(self, *, reverse: bool = False) -> _View[tuple[_M, _S]]: ...
    @overload
    def get(self, member: _M, default: None = None) -> _S | None: ...
    @overload
    def get(self, member: _M, default: _S) -> _S: ...
    @overload
    def get(self, member: _M, default: _T) -> _S | _T: ...
    def get_many(self, members: Iterable[_M]) -> list[_S | None]: ...
    @overload
    def pop(self, member: _M) -> _S: ...
    @overload
    def pop(self, member: _M, default: _S) -> _S: ...
    @overload
    def pop(self, member: _M, default: _T) -> _S | _T: ...
    def discard(self, member: _M) -> bool: ...
    def setdefault(self, member: _M, default: _S | _Number | None = None) -> _S: ...
    def update(self, items: _Rows[_M, _S | _Number, _P] = (), /, **more: _S | _Number) -> None: ...
    def clear(self) -> None: ...
    def add(
        self,
        member: _M,
        score: _S | _Number,
        *,
        payload: _P | None = None,
        **options: Unpack[_Write],
    ) -> Outcome: ...
    @overload
    def add_many(
        self, items: _Rows[_M, _S | _Number, _P], **options: Unpack[_Write]
    ) -> tuple[int, int]: ...
    @overload
    def add_many(
        self, items: Iterable[_M], scores: Iterable[_S | _Number], **options: Unpack[_Write]
    ) -> tuple[int, int]: ...
    def incr_many(
        self,
        members: Iterable[_M],
        by: _S | _Number | Iterable[_S | _Number] = 1,
        *,
        ttl: _Seconds | None = None,
    ) -> None: ...
    def discard_many(self, members: Iterable[_M]) -> int: ...
    def rank_many(self, members: Iterable[_M], **options: Unpack[_Ranking]) -> list[int | None]: ...
    def geo_add_many(
        self,
        members: Iterable[_M],
        lons: Iterable[_Number],
        lats: Iterable[_Number],
        *,
        nx: bool = False,
        xx: bool = False,
    ) -> tuple[int, int]: ...
    @overload
    def incr(
        self,
        member: _M,
        by: _S | _Number = 1,
        *,
        payload: _P | None = None,
        ttl: _Seconds | None = None,
    ) -> _S: ...
    @overload
    def incr(
        self,
        member: _M,
        by: _S | _Number = 1,
        *,
        payload: _P | None = None,
        **options: Unpack[_Write],
    ) -> _S | None: ...
    def get_payload(self, member: _M) -> _P | None: ...
    def set_payload(self, member: _M, payload: _P | None) -> None: ...
    def get_ttl(self, member: _M) -> float | None: ...
    def set_ttl(self, member: _M, ttl: _Seconds) -> None: ...
    @overload
    def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[True],
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: bool,
        **options: Unpack[_Range],
    ) -> list[tuple[Any, ...]]: ...
    @overload
    def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Pop],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: Literal[True],
        **options: Unpack[_Pop],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        with_payloads: bool,
        **options: Unpack[_Pop],
    ) -> list[tuple[Any, ...]]: ...
    def count_by_score(
        self, min: _Bound = None, max: _Bound = None, **options: Unpack[_Exclude]
    ) -> int: ...
    def remove_by_score(
        self, min: _Bound = None, max: _Bound = None, **options: Unpack[_Exclude]
    ) -> int: ...
    def sum_by_score(
        self, min: _Bound = None, max: _Bound = None, **options: Unpack[_Exclude]
    ) -> _S: ...
    def sum_by_rank(self, start: _Rank = 0, stop: _Rank = None, *, reverse: bool = False) -> _S: ...
    @overload
    def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        with_payloads: Literal[True],
        **options: Unpack[_Range],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        with_payloads: bool,
        **options: Unpack[_Range],
    ) -> list[tuple[Any, ...]]: ...
    def count_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        **options: Unpack[_Exclude],
    ) -> int: ...
    def remove_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        **options: Unpack[_Exclude],
    ) -> int: ...
    @overload
    def pop_min(self, *, with_payloads: Literal[False] = False) -> tuple[_M, _S]: ...
    @overload
    def pop_min(self, *, with_payloads: Literal[True]) -> tuple[_M, _S, _P | None]: ...
    @overload
    def pop_min(self, *, with_payloads: bool) -> tuple[Any, ...]: ...
    @overload
    def pop_max(self, *, with_payloads: Literal[False] = False) -> tuple[_M, _S]: ...
    @overload
    def pop_max(self, *, with_payloads: Literal[True]) -> tuple[_M, _S, _P | None]: ...
    @overload
    def pop_max(self, *, with_payloads: bool) -> tuple[Any, ...]: ...
    def popitem(self) -> tuple[_M, _S]: ...
    def rank(self, member: _M, **options: Unpack[_Ranking]) -> int | None: ...
    @overload
    def standings(
        self,
        limit: _Rank,
        *,
        offset: SupportsIndex = 0,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S]]: ...
    @overload
    def standings(
        self,
        limit: _Rank,
        *,
        offset: SupportsIndex = 0,
        with_payloads: Literal[True],
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    def standings(
        self,
        limit: _Rank,
        *,
        offset: SupportsIndex = 0,
        with_payloads: bool,
        **options: Unpack[_Ranking],
    ) -> list[tuple[Any, ...]]: ...
    @overload
    def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S]]: ...
    @overload
    def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        with_payloads: Literal[True],
        **options: Unpack[_Ranking],
    ) -> list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        with_payloads: bool,
        **options: Unpack[_Ranking],
    ) -> list[tuple[Any, ...]]: ...
    @overload
    def trim(
        self, size: SupportsIndex, *, reverse: bool = False, with_payloads: Literal[False] = False
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def trim(
        self, size: SupportsIndex, *, reverse: bool = False, with_payloads: Literal[True]
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def trim(
        self, size: SupportsIndex, *, reverse: bool = False, with_payloads: bool
    ) -> list[tuple[Any, ...]]: ...
    @overload
    def page(
        self,
        limit: SupportsIndex,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Page],
    ) -> tuple[list[tuple[_M, _S]], str | None]: ...
    @overload
    def page(
        self, limit: SupportsIndex, *, with_payloads: Literal[True], **options: Unpack[_Page]
    ) -> tuple[list[tuple[_M, _S, _P | None]], str | None]: ...
    @overload
    def page(
        self, limit: SupportsIndex, *, with_payloads: bool, **options: Unpack[_Page]
    ) -> tuple[list[tuple[Any, ...]], str | None]: ...
    def cursor(self, member: _M, *, reverse: bool = False) -> str | None: ...
    @overload
    def sample(
        self,
        count: SupportsIndex,
        *,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Sample],
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def sample(
        self, count: SupportsIndex, *, with_payloads: Literal[True], **options: Unpack[_Sample]
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def sample(
        self, count: SupportsIndex, *, with_payloads: bool, **options: Unpack[_Sample]
    ) -> list[tuple[Any, ...]]: ...
    def geo_add(
        self, member: _M, *, payload: _P | None = None, **options: Unpack[_Place]
    ) -> Outcome: ...
    def geo_position(self, member: _M) -> tuple[float, float] | None: ...
    def geo_hash(self, member: _M) -> str | None: ...
    def geo_distance(self, a: _M, b: _M, *, unit: _Unit = "m") -> float | None: ...
    @overload
    def geo_search(
        self,
        *,
        member: _M | None = None,
        with_payloads: Literal[False] = False,
        **options: Unpack[_Search],
    ) -> list[tuple[_M, float]]: ...
    @overload
    def geo_search(
        self, *, member: _M | None = None, with_payloads: Literal[True], **options: Unpack[_Search]
    ) -> list[tuple[_M, float, _P | None]]: ...
    @overload
    def geo_search(
        self, *, member: _M | None = None, with_payloads: bool, **options: Unpack[_Search]
    ) -> list[tuple[Any, ...]]: ...
    def copy(self) -> ZSet[_M, _S, _P]: ...
    def subset(self, members: Iterable[_M]) -> ZSet[_M, _S, _P]: ...
    def serialize(self) -> bytes: ...
    def save(self, path: StrOrBytesPath) -> None: ...
