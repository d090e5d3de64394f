from collections.abc import (
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    MutableMapping,
    Reversible,
    Sequence,
    ValuesView,
)
from types import GenericAlias
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypeAlias, final, overload

from _typeshed import ReadableBuffer, StrOrBytesPath, SupportsKeysAndGetItem
from typing_extensions import Self, TypeVar, disjoint_base

from ._outcome import Outcome

__version__: str

_M = TypeVar("_M", bound=str | bytes | int, default=str)
_S = TypeVar("_S", bound=float, default=float)
_T = TypeVar("_T")
_Member = TypeVar("_Member", bound=str | bytes | int)
_Score = TypeVar("_Score", bound=float)

_Number: TypeAlias = SupportsFloat | SupportsIndex
_Items: TypeAlias = SupportsKeysAndGetItem[_T, _Number] | Iterable[tuple[_T, _Number]]
_Ties: TypeAlias = Literal["member", "arrival"]
_Aggregate: TypeAlias = Literal["sum", "min", "max", "count"]
_Unit: TypeAlias = Literal["m", "km", "mi", "ft"]

class _ByRank(Sequence[_T]):
    def __class_getitem__(cls, item: Any, /) -> GenericAlias: ...
    @overload
    def __getitem__(self, rank: SupportsIndex, /) -> _T: ...
    @overload
    def __getitem__(self, ranks: slice, /) -> list[_T]: ...
    def __delitem__(self, ranks: SupportsIndex | slice, /) -> None: ...
    def __reversed__(self) -> Iterator[_T]: ...
    def __len__(self) -> int: ...
    def index(self, value: Any, start: int = 0, stop: int = ..., /) -> int: ...
    def count(self, value: Any, /) -> int: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...

@final
class ZSetKeys(_ByRank[_M], KeysView[_M]):
    def isdisjoint(self, other: Iterable[Any]) -> bool: ...

@final
class ZSetValues(_ByRank[_S], ValuesView[_S]): ...

@final
class ZSetItems(_ByRank[tuple[_M, _S]], ItemsView[_M, _S]):
    def isdisjoint(self, other: Iterable[Any]) -> bool: ...

@disjoint_base
class ZSet(MutableMapping[_M, _S], Reversible[_M]):
    # The options decide the types, and the items must match them.
    @overload
    def __init__(
        self: ZSet[str, float],
        items: _Items[str] = (),
        /,
        *,
        descending: bool = False,
        ties: _Ties = "member",
        listpack_entries: SupportsIndex = 128,
        listpack_value: SupportsIndex = 64,
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[str, _Score],
        items: _Items[str] = (),
        /,
        *,
        scores: type[_Score],
        descending: bool = False,
        ties: _Ties = "member",
        listpack_entries: SupportsIndex = 128,
        listpack_value: SupportsIndex = 64,
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, float],
        items: _Items[_Member] = (),
        /,
        *,
        members: type[_Member],
        descending: bool = False,
        ties: _Ties = "member",
        listpack_entries: SupportsIndex = 128,
        listpack_value: SupportsIndex = 64,
    ) -> None: ...
    @overload
    def __init__(
        self,
        items: _Items[_M] = (),
        /,
        *,
        scores: type[_S],
        members: type[_M],
        descending: bool = False,
        ties: _Ties = "member",
        listpack_entries: SupportsIndex = 128,
        listpack_value: SupportsIndex = 64,
    ) -> None: ...
    # The arrays may decide the types, which a type checker cannot see: ZSet[int, int].from_arrays.
    @classmethod
    def from_arrays(
        cls,
        members_: Iterable[Any],
        scores_: Iterable[Any],
        /,
        *,
        scores: type[_S] = ...,
        members: type[_M] = ...,
        descending: bool = False,
        ties: _Ties = "member",
        listpack_entries: SupportsIndex = 128,
        listpack_value: SupportsIndex = 64,
    ) -> Self: ...
    def __class_getitem__(cls, item: Any, /) -> GenericAlias: ...
    @property
    def scores(self) -> type[_S]: ...
    @property
    def members(self) -> type[_M]: ...
    @property
    def descending(self) -> bool: ...
    @property
    def ties(self) -> _Ties: ...
    @property
    def listpack_entries(self) -> int: ...
    @property
    def listpack_value(self) -> int: ...
    @property
    def encoding(self) -> Literal["listpack", "skiplist"]: ...
    def copy(self) -> ZSet[_M, _S]: ...
    def memory_usage(self) -> int: ...
    def check(self) -> None: ...

    # Mapping
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_M]: ...
    def __reversed__(self) -> Iterator[_M]: ...
    def __contains__(self, member: object, /) -> bool: ...
    def __getitem__(self, member: _M, /) -> _S: ...
    def __setitem__(self, member: _M, score: _Number, /) -> None: ...
    def __delitem__(self, member: _M, /) -> None: ...
    @overload
    def get(self, member: _M, default: None = None) -> _S | None: ...
    @overload
    def get(self, member: _M, default: _S) -> _S: ...
    @overload
    def get(self, member: _M, default: _T) -> _S | _T: ...
    @overload
    def pop(self, member: _M) -> _S: ...
    @overload
    def pop(self, member: _M, default: _S) -> _S: ...
    @overload
    def pop(self, member: _M, default: _T) -> _S | _T: ...
    def discard(self, member: _M) -> bool: ...
    def setdefault(self, member: _M, default: _Number | None = None) -> _S: ...
    def update(self, items: _Items[_M] = (), /, **more: _Number) -> None: ...
    def keys(self, *, reverse: bool = False) -> ZSetKeys[_M]: ...
    def values(self, *, reverse: bool = False) -> ZSetValues[_S]: ...
    def items(self, *, reverse: bool = False) -> ZSetItems[_M, _S]: ...

    # Scores
    def add(
        self,
        member: _M,
        score: _Number,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
    ) -> Outcome: ...
    def add_many(
        self,
        items: _Items[_M],
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
    ) -> tuple[int, int]: ...
    @overload
    def incr(self, member: _M, by: _Number = 1) -> _S: ...
    @overload
    def incr(
        self,
        member: _M,
        by: _Number = 1,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
    ) -> _S | None: ...
    def get_many(self, members: Iterable[_M]) -> list[_S | None]: ...

    # Ranges
    def range_by_score(
        self,
        min: _Number | None = None,
        max: _Number | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: SupportsIndex = 0,
        limit: SupportsIndex | None = None,
    ) -> list[tuple[_M, _S]]: ...
    def pop_by_score(
        self,
        min: _Number | None = None,
        max: _Number | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        limit: SupportsIndex | None = None,
    ) -> list[tuple[_M, _S]]: ...
    def count_by_score(
        self,
        min: _Number | None = None,
        max: _Number | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int: ...
    def remove_by_score(
        self,
        min: _Number | None = None,
        max: _Number | None = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int: ...
    def range_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: SupportsIndex = 0,
        limit: SupportsIndex | None = None,
    ) -> list[tuple[_M, _S]]: ...
    def count_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int: ...
    def remove_by_lex(
        self,
        min: _M | None = None,
        max: _M | None = None,
        *,
        prefix: _M | None = None,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int: ...
    def pop_min(self) -> tuple[_M, _S]: ...
    def pop_max(self) -> tuple[_M, _S]: ...

    # Leaderboards
    def rank(self, member: _M, *, reverse: bool = False, shared: bool = False) -> int | None: ...
    def standings(
        self,
        limit: SupportsIndex | None,
        *,
        offset: SupportsIndex = 0,
        reverse: bool = False,
        shared: bool = False,
    ) -> list[tuple[int, _M, _S]]: ...
    def around(
        self, member: _M, each_side: SupportsIndex, *, reverse: bool = False, shared: bool = False
    ) -> list[tuple[int, _M, _S]]: ...
    def trim(self, size: SupportsIndex, *, reverse: bool = False) -> list[tuple[_M, _S]]: ...
    def page(
        self, limit: SupportsIndex, *, after: str | None = None, reverse: bool = False
    ) -> tuple[list[tuple[_M, _S]], str | None]: ...
    def subset(self, members: Iterable[_M]) -> ZSet[_M, _S]: ...
    def sample(
        self, count: SupportsIndex, *, replace: bool = False, seed: SupportsIndex | None = None
    ) -> list[tuple[_M, _S]]: ...

    # GEO
    def geo_add(
        self, member: _M, *, lon: _Number, lat: _Number, nx: bool = False, xx: bool = False
    ) -> Outcome: ...
    def geo_position(self, member: _M) -> tuple[float, float] | None: ...
    def geo_hash(self, member: _M) -> str | None: ...
    def geo_distance(self, a: _M, b: _M, *, unit: _Unit = "m") -> float | None: ...
    def geo_search(
        self,
        *,
        lon: _Number | None = None,
        lat: _Number | None = None,
        member: _M | None = None,
        radius: _Number | None = None,
        width: _Number | None = None,
        height: _Number | None = None,
        polygon: Iterable[Iterable[_Number]] | None = None,
        unit: _Unit = "m",
        limit: SupportsIndex | None = None,
        reverse: bool = False,
    ) -> list[tuple[_M, float]]: ...

    # Snapshots
    def serialize(self) -> bytes: ...
    def save(self, path: StrOrBytesPath) -> None: ...
    @classmethod
    def deserialize(cls, data: ReadableBuffer, *, members: type[_M] | None = None) -> Self: ...
    @classmethod
    def load(cls, path: StrOrBytesPath, *, members: type[_M] | None = None) -> Self: ...

def union(
    sets: Iterable[ZSet[_Member, _Score]],
    *,
    weights: Iterable[_Number] | None = None,
    aggregate: _Aggregate = "sum",
) -> ZSet[_Member, _Score]: ...
def intersection(
    sets: Iterable[ZSet[_Member, _Score]],
    *,
    weights: Iterable[_Number] | None = None,
    aggregate: _Aggregate = "sum",
) -> ZSet[_Member, _Score]: ...
def difference(sets: Iterable[ZSet[_Member, _Score]]) -> ZSet[_Member, _Score]: ...
def intersection_size(
    sets: Iterable[ZSet[_Member, _Score]], *, limit: SupportsIndex | None = None
) -> int: ...

# For zset.redis.
_Point: TypeAlias = tuple[float, float]
_EARTH_RADIUS: float

def _cursor_entry(set: ZSet[Any, Any], after: str, reverse: bool, /) -> tuple[float, bytes]: ...
def _geo_cover(
    set: ZSet[Any, Any], reach: float, /, **query: Any
) -> tuple[_Point, _Point, _Point, list[tuple[float, float]]]: ...
def _metres_in(unit: _Unit, /) -> float: ...
