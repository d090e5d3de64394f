from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    MutableMapping,
    Reversible,
    Sequence,
    ValuesView,
)
from datetime import timedelta
from types import GenericAlias
from typing import (
    Any,
    Generic,
    Literal,
    Protocol,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    final,
    overload,
)

from _typeshed import ReadableBuffer, StrOrBytesPath, SupportsKeysAndGetItem, WriteableBuffer
from typing_extensions import Never, Self, TypeVar, Unpack, disjoint_base

from ._outcome import Outcome

__version__: str

# A NumPy array, whose stubs declare its buffer only from Python 3.12.
class _Array(Protocol):
    def __array__(self) -> Any: ...

class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

_M = TypeVar("_M", bound=str | bytes | int, default=str)
_S = TypeVar("_S", bound=float | tuple[float, ...], default=float)
# Covariant, so that sets with and without payloads can be the inputs of one union.
_P = TypeVar("_P", bound=str | bytes, default=Never, covariant=True)
_T = TypeVar("_T")
_Score_co = TypeVar("_Score_co", covariant=True)
_Member = TypeVar("_Member", bound=str | bytes | int)
_Score = TypeVar("_Score", bound=float | tuple[float, ...])
_Payload = TypeVar("_Payload", bound=str | bytes)
_Carried = TypeVar("_Carried", bound=str | bytes, default=Never)
_Single = TypeVar("_Single", bound=float)
_A = TypeVar("_A", bound=float)
_B = TypeVar("_B", bound=float)
_C = TypeVar("_C", bound=float)
_D = TypeVar("_D", bound=float)
_Out = TypeVar("_Out", bound=WriteableBuffer | _Array)
# A class whose fields are already named, such as a subclass of ZSet[str, tuple[int, float]].
_WithFields = TypeVar("_WithFields", bound=ZSet[Any, tuple[Any, ...], Any])
_V = TypeVar("_V")
_W = TypeVar("_W")

_Number: TypeAlias = SupportsFloat | SupportsIndex
_Bound: TypeAlias = _Number | Sequence[_Number] | None
_Seconds: TypeAlias = _Number | timedelta
_Clock: TypeAlias = Callable[[], _Number]
_Rows: TypeAlias = (
    SupportsKeysAndGetItem[_T, _V] | Iterable[tuple[_T, _V] | tuple[_T, _V, _W | None]]
)
_Column: TypeAlias = Iterable[_T] | _Array | _ArrowArray | _ArrowStream
_Ties: TypeAlias = Literal["member", "arrival"]
_Aggregate: TypeAlias = Literal["sum", "min", "max", "count"]
_Unit: TypeAlias = Literal["m", "km", "mi", "ft"]

class _Options(TypedDict, total=False):
    ties: _Ties
    listpack_entries: SupportsIndex
    listpack_value: SupportsIndex
    ttl: _Seconds | None
    max_size: SupportsIndex | None
    clock: _Clock | None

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
    def _head(self, limit: int, /) -> tuple[list[_T], int] | None: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...

@final
class ZSetKeys(_ByRank[_M], KeysView[_M]):
    def isdisjoint(self, other: Iterable[Any]) -> bool: ...

@final
class ZSetValues(_ByRank[_S], ValuesView[_S]): ...

@final
class ZSetItems(_ByRank[tuple[_M, _S]], ItemsView[_M, _S]):
    def isdisjoint(self, other: Iterable[Any]) -> bool: ...

# Two options are tuples if the scores are.
class _HasScores(Protocol[_Score_co]):
    def popitem(self) -> tuple[Any, _Score_co]: ...

class _ScoresOption:
    @overload
    def __get__(self, z: _HasScores[_Single], owner: Any, /) -> type[_Single]: ...
    @overload
    def __get__(
        self, z: _HasScores[tuple[float, ...]], owner: Any, /
    ) -> tuple[type[float], ...]: ...
    def __set__(self, z: Any, value: Never, /) -> None: ...

class _DescendingOption:
    @overload
    def __get__(self, z: _HasScores[float], owner: Any, /) -> bool: ...
    @overload
    def __get__(self, z: _HasScores[tuple[float, ...]], owner: Any, /) -> tuple[bool, ...]: ...
    def __set__(self, z: Any, value: Never, /) -> None: ...

@disjoint_base
class ZSet(MutableMapping[_M, _S], Reversible[_M], Generic[_M, _S, _P]):
    # The options decide the types, and the items must match them.
    @overload
    def __init__(
        self: ZSet[str, float, _Carried],
        items: _Rows[str, _Number, _Carried] = (),
        /,
        *,
        descending: bool = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[str, _Single, _Carried],
        items: _Rows[str, _Number, _Carried] = (),
        /,
        *,
        scores: type[_Single],
        descending: bool = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[str, tuple[_A, _B], _Carried],
        items: _Rows[str, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: tuple[type[_A], type[_B]],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[str, tuple[_A, _B, _C], _Carried],
        items: _Rows[str, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: tuple[type[_A], type[_B], type[_C]],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[str, tuple[_A, _B, _C, _D], _Carried],
        items: _Rows[str, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: tuple[type[_A], type[_B], type[_C], type[_D]],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[str, tuple[Any, ...], _Carried],
        items: _Rows[str, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: Sequence[type[float]],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, float, _Carried],
        items: _Rows[_Member, _Number, _Carried] = (),
        /,
        *,
        members: type[_Member],
        descending: bool = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, _Single, _Carried],
        items: _Rows[_Member, _Number, _Carried] = (),
        /,
        *,
        scores: type[_Single],
        members: type[_Member],
        descending: bool = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, tuple[_A, _B], _Carried],
        items: _Rows[_Member, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: tuple[type[_A], type[_B]],
        members: type[_Member],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, tuple[_A, _B, _C], _Carried],
        items: _Rows[_Member, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: tuple[type[_A], type[_B], type[_C]],
        members: type[_Member],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, tuple[_A, _B, _C, _D], _Carried],
        items: _Rows[_Member, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: tuple[type[_A], type[_B], type[_C], type[_D]],
        members: type[_Member],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: ZSet[_Member, tuple[Any, ...], _Carried],
        items: _Rows[_Member, Sequence[_Number], _Carried] = (),
        /,
        *,
        scores: Sequence[type[float]],
        members: type[_Member],
        descending: bool | Sequence[bool] = False,
        payloads: type[_Carried] | None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    # The arrays may decide the types, which a type checker cannot see: ZSet[int, int].from_arrays.
    @overload
    @classmethod
    def from_arrays(
        cls,
        members_: _Column[Any],
        scores_: _Column[Any],
        /,
        *,
        scores: type[_S] = ...,
        members: type[_M] = ...,
        descending: bool | Sequence[bool] = False,
        payloads: type[_P] | None = None,
        **options: Unpack[_Options],
    ) -> Self: ...
    @overload
    @classmethod
    def from_arrays(
        cls: type[_WithFields],
        members_: _Column[Any],
        scores_: _Column[Any],
        /,
        *,
        scores: Sequence[type[float]],
        members: type[_M] = ...,
        descending: bool | Sequence[bool] = False,
        payloads: type[_P] | None = None,
        **options: Unpack[_Options],
    ) -> _WithFields: ...
    @overload
    @classmethod
    def from_arrays(
        cls,
        members_: _Column[Any],
        scores_: _Column[Any],
        /,
        *,
        scores: Sequence[type[float]],
        members: type[_M] = ...,
        descending: bool | Sequence[bool] = False,
        payloads: type[_P] | None = None,
        **options: Unpack[_Options],
    ) -> ZSet[_M, tuple[Any, ...], _P]: ...
    def __class_getitem__(cls, item: Any, /) -> GenericAlias: ...
    scores: _ScoresOption
    @property
    def members(self) -> type[_M]: ...
    descending: _DescendingOption
    @property
    def ties(self) -> _Ties: ...
    @property
    def listpack_entries(self) -> int: ...
    @property
    def listpack_value(self) -> int: ...
    # Read-only too, but a subclass may use these names.
    payloads: type[_P] | None
    ttl: float | None
    max_size: int | None
    clock: Callable[[], float] | None
    path: Any  # what open() was given, or None
    @property
    def encoding(self) -> Literal["listpack", "skiplist"]: ...
    def copy(self) -> ZSet[_M, _S, _P]: ...
    def memory_usage(self) -> int: ...
    def check(self) -> None: ...

    # Mapping
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_M]: ...
    def __reversed__(self) -> Iterator[_M]: ...
    def __contains__(self, member: object, /) -> bool: ...
    def __getitem__(self, member: _M, /) -> _S: ...
    def __setitem__(self, member: _M, score: _S | _Number, /) -> None: ...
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
    def setdefault(self, member: _M, default: _S | _Number | None = None) -> _S: ...
    def update(self, items: _Rows[_M, _S | _Number, _P] = (), /, **more: _S | _Number) -> None: ...
    def keys(self, *, reverse: bool = False) -> ZSetKeys[_M]: ...
    def values(self, *, reverse: bool = False) -> ZSetValues[_S]: ...
    def items(self, *, reverse: bool = False) -> ZSetItems[_M, _S]: ...

    # Scores
    def add(
        self,
        member: _M,
        score: _S | _Number,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        payload: _P | None = None,
        ttl: _Seconds | None = None,
    ) -> Outcome: ...
    # A cap, which the type does not show, can make the first form return None too.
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
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        payload: _P | None = None,
        ttl: _Seconds | None = None,
    ) -> _S | None: ...

    # Batches and arrays
    @overload
    def add_many(
        self,
        items: _Rows[_M, _S | _Number, _P],
        scores: None = None,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        ttl: _Seconds | None = None,
    ) -> tuple[int, int]: ...
    @overload
    def add_many(
        self,
        items: _Column[_M],
        scores: _Column[_S | _Number],
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        ttl: _Seconds | None = None,
    ) -> tuple[int, int]: ...
    def incr_many(
        self,
        members: _Column[_M],
        by: _S | _Number | _Column[_S | _Number] = 1,
        *,
        ttl: _Seconds | None = None,
    ) -> None: ...
    def discard_many(self, members: _Column[_M]) -> int: ...
    @overload
    def get_many(self, members: _Column[_M | None], *, out: None = None) -> list[_S | None]: ...
    @overload
    def get_many(self, members: _Column[_M | None], *, out: _Out) -> _Out: ...
    @overload
    def rank_many(
        self,
        members: _Column[_M | None],
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        out: None = None,
    ) -> list[int | None]: ...
    @overload
    def rank_many(
        self,
        members: _Column[_M | None],
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        out: _Out,
    ) -> _Out: ...
    def geo_add_many(
        self,
        members: _Column[_M],
        lons: _Column[_Number],
        lats: _Column[_Number],
        *,
        nx: bool = False,
        xx: bool = False,
    ) -> tuple[int, int]: ...
    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...

    # Payloads and expiry
    def get_payload(self, member: _M) -> _P | None: ...
    def set_payload(self, member: _M, payload: _P | None) -> None: ...
    def get_ttl(self, member: _M) -> float | None: ...
    def set_ttl(self, member: _M, ttl: _Seconds) -> None: ...

    # Ranges
    @overload
    def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: SupportsIndex = 0,
        limit: SupportsIndex | None = None,
        with_payloads: Literal[False] = False,
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: SupportsIndex = 0,
        limit: SupportsIndex | None = None,
        with_payloads: Literal[True],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def range_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        offset: SupportsIndex = 0,
        limit: SupportsIndex | None = None,
        with_payloads: bool,
    ) -> list[tuple[_M, _S]] | list[tuple[_M, _S, _P | None]]: ...
    @overload
    def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        limit: SupportsIndex | None = None,
        with_payloads: Literal[False] = False,
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        limit: SupportsIndex | None = None,
        with_payloads: Literal[True],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def pop_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
        reverse: bool = False,
        limit: SupportsIndex | None = None,
        with_payloads: bool,
    ) -> list[tuple[_M, _S]] | list[tuple[_M, _S, _P | None]]: ...
    def count_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int: ...
    def remove_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> int: ...
    def sum_by_score(
        self,
        min: _Bound = None,
        max: _Bound = None,
        *,
        exclude_min: bool = False,
        exclude_max: bool = False,
    ) -> _S: ...
    def sum_by_rank(
        self,
        start: SupportsIndex | None = 0,
        stop: SupportsIndex | None = None,
        *,
        reverse: bool = False,
    ) -> _S: ...
    @overload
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
        with_payloads: Literal[False] = False,
    ) -> list[tuple[_M, _S]]: ...
    @overload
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
        with_payloads: Literal[True],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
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
        with_payloads: bool,
    ) -> list[tuple[_M, _S]] | list[tuple[_M, _S, _P | None]]: ...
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
    @overload
    def pop_min(self, *, with_payloads: Literal[False] = False) -> tuple[_M, _S]: ...
    @overload
    def pop_min(self, *, with_payloads: Literal[True]) -> tuple[_M, _S, _P | None]: ...
    @overload
    def pop_min(self, *, with_payloads: bool) -> tuple[_M, _S] | tuple[_M, _S, _P | None]: ...
    @overload
    def pop_max(self, *, with_payloads: Literal[False] = False) -> tuple[_M, _S]: ...
    @overload
    def pop_max(self, *, with_payloads: Literal[True]) -> tuple[_M, _S, _P | None]: ...
    @overload
    def pop_max(self, *, with_payloads: bool) -> tuple[_M, _S] | tuple[_M, _S, _P | None]: ...

    # Leaderboards
    def rank(
        self, member: _M, *, reverse: bool = False, shared: bool = False, dense: bool = False
    ) -> int | None: ...
    @overload
    def standings(
        self,
        limit: SupportsIndex | None,
        *,
        offset: SupportsIndex = 0,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: Literal[False] = False,
    ) -> list[tuple[int, _M, _S]]: ...
    @overload
    def standings(
        self,
        limit: SupportsIndex | None,
        *,
        offset: SupportsIndex = 0,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: Literal[True],
    ) -> list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    def standings(
        self,
        limit: SupportsIndex | None,
        *,
        offset: SupportsIndex = 0,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: bool,
    ) -> list[tuple[int, _M, _S]] | list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: Literal[False] = False,
    ) -> list[tuple[int, _M, _S]]: ...
    @overload
    def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: Literal[True],
    ) -> list[tuple[int, _M, _S, _P | None]]: ...
    @overload
    def around(
        self,
        member: _M,
        each_side: SupportsIndex,
        *,
        reverse: bool = False,
        shared: bool = False,
        dense: bool = False,
        with_payloads: bool,
    ) -> list[tuple[int, _M, _S]] | list[tuple[int, _M, _S, _P | None]]: ...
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
    ) -> list[tuple[_M, _S]] | list[tuple[_M, _S, _P | None]]: ...
    @overload
    def page(
        self,
        limit: SupportsIndex,
        *,
        after: str | None = None,
        before: str | None = None,
        reverse: bool = False,
        with_payloads: Literal[False] = False,
    ) -> tuple[list[tuple[_M, _S]], str | None]: ...
    @overload
    def page(
        self,
        limit: SupportsIndex,
        *,
        after: str | None = None,
        before: str | None = None,
        reverse: bool = False,
        with_payloads: Literal[True],
    ) -> tuple[list[tuple[_M, _S, _P | None]], str | None]: ...
    @overload
    def page(
        self,
        limit: SupportsIndex,
        *,
        after: str | None = None,
        before: str | None = None,
        reverse: bool = False,
        with_payloads: bool,
    ) -> (
        tuple[list[tuple[_M, _S]], str | None] | tuple[list[tuple[_M, _S, _P | None]], str | None]
    ): ...
    def cursor(self, member: _M, *, reverse: bool = False) -> str | None: ...
    def subset(self, members: _Column[_M]) -> ZSet[_M, _S, _P]: ...
    @overload
    def sample(
        self,
        count: SupportsIndex,
        *,
        replace: bool = False,
        seed: SupportsIndex | None = None,
        weighted: bool = False,
        with_payloads: Literal[False] = False,
    ) -> list[tuple[_M, _S]]: ...
    @overload
    def sample(
        self,
        count: SupportsIndex,
        *,
        replace: bool = False,
        seed: SupportsIndex | None = None,
        weighted: bool = False,
        with_payloads: Literal[True],
    ) -> list[tuple[_M, _S, _P | None]]: ...
    @overload
    def sample(
        self,
        count: SupportsIndex,
        *,
        replace: bool = False,
        seed: SupportsIndex | None = None,
        weighted: bool = False,
        with_payloads: bool,
    ) -> list[tuple[_M, _S]] | list[tuple[_M, _S, _P | None]]: ...

    # GEO
    def geo_add(
        self,
        member: _M,
        *,
        lon: _Number,
        lat: _Number,
        nx: bool = False,
        xx: bool = False,
        payload: _P | None = None,
        ttl: _Seconds | None = None,
    ) -> Outcome: ...
    def geo_position(self, member: _M) -> tuple[float, float] | None: ...
    def geo_hash(self, member: _M) -> str | None: ...
    def geo_distance(self, a: _M, b: _M, *, unit: _Unit = "m") -> float | None: ...
    @overload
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
        with_payloads: Literal[False] = False,
    ) -> list[tuple[_M, float]]: ...
    @overload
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
        with_payloads: Literal[True],
    ) -> list[tuple[_M, float, _P | None]]: ...
    @overload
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
        with_payloads: bool,
    ) -> list[tuple[_M, float]] | list[tuple[_M, float, _P | None]]: ...

    # Durable sets. The file may decide the types: ZSet[int, int].open(path).
    @overload
    @classmethod
    def open(
        cls,
        path: StrOrBytesPath,
        *,
        sync: bool = True,
        scores: type[_S] = ...,
        members: type[_M] = ...,
        descending: bool | Sequence[bool] = ...,
        payloads: type[_P] | None = ...,
        **options: Unpack[_Options],
    ) -> Self: ...
    @overload
    @classmethod
    def open(
        cls: type[_WithFields],
        path: StrOrBytesPath,
        *,
        sync: bool = True,
        scores: Sequence[type[float]],
        members: type[_M] = ...,
        descending: bool | Sequence[bool] = ...,
        payloads: type[_P] | None = ...,
        **options: Unpack[_Options],
    ) -> _WithFields: ...
    @overload
    @classmethod
    def open(
        cls,
        path: StrOrBytesPath,
        *,
        sync: bool = True,
        scores: Sequence[type[float]],
        members: type[_M] = ...,
        descending: bool | Sequence[bool] = ...,
        payloads: type[_P] | None = ...,
        **options: Unpack[_Options],
    ) -> ZSet[_M, tuple[Any, ...], _P]: ...
    def sync(self) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

    # Snapshots
    def serialize(self) -> bytes: ...
    def save(self, path: StrOrBytesPath) -> None: ...
    @classmethod
    def deserialize(
        cls,
        data: ReadableBuffer,
        *,
        members: type[_M] | None = None,
        payloads: type[_P] | None = None,
        clock: _Clock | None = None,
    ) -> Self: ...
    @classmethod
    def load(
        cls,
        path: StrOrBytesPath,
        *,
        members: type[_M] | None = None,
        payloads: type[_P] | None = None,
        clock: _Clock | None = None,
    ) -> Self: ...

def union(
    sets: Iterable[ZSet[_Member, _Score, _Payload]],
    *,
    weights: Iterable[_Number] | None = None,
    aggregate: _Aggregate = "sum",
) -> ZSet[_Member, _Score, _Payload]: ...
def intersection(
    sets: Iterable[ZSet[_Member, _Score, _Payload]],
    *,
    weights: Iterable[_Number] | None = None,
    aggregate: _Aggregate = "sum",
) -> ZSet[_Member, _Score, _Payload]: ...
def difference(
    sets: Iterable[ZSet[_Member, _Score, _Payload]],
) -> ZSet[_Member, _Score, _Payload]: ...
def intersection_size(
    sets: Iterable[ZSet[_Member, _Score, Any]], *, limit: SupportsIndex | None = None
) -> int: ...

# For zset.queue. `time` is that module, or a test's stand-in.
class ShutDown(Exception): ...

@final
class _Jobs:
    def __new__(cls, members: type, payloads: type | None, /) -> Self: ...
    @property
    def members(self) -> type[Any]: ...
    @property
    def payloads(self) -> type[Any] | None: ...
    @property
    def is_shut_down(self) -> bool: ...
    def __len__(self) -> int: ...
    def __contains__(self, job: object, /) -> bool: ...
    def put(
        self, time: object, job: object, payload: object, seconds: float, is_date: bool, nx: bool, /
    ) -> bool: ...
    def cancel(self, job: object, /) -> bool: ...
    def ack(self, job: object, token: int, /) -> bool: ...
    def retry(self, time: object, job: object, token: int, delay: float, /) -> bool: ...
    def extend(self, time: object, job: object, token: int, lease: float, /) -> bool: ...
    def take(self, time: object, with_due: bool, /) -> Any: ...
    def reserve(self, time: object, lease: float, /) -> Any: ...
    def due_at(self, time: object, job: object, /) -> float | None: ...
    def items(self, time: object, limit: int | None, /) -> list[tuple[Any, float]]: ...
    def plain(self, job: object, payload: object, nx: object, /) -> tuple[Any, Any, bool]: ...
    def add_waker(self, waker: Callable[[], object], /) -> None: ...
    def remove_waker(self, waker: Callable[[], object], /) -> None: ...
    def wake(self) -> None: ...
    def shutdown(self) -> None: ...
    @classmethod
    def deserialize(cls, data: ReadableBuffer, /) -> Self: ...
    @classmethod
    def load(cls, path: StrOrBytesPath, /) -> Self: ...
    @classmethod
    def open(
        cls, path: StrOrBytesPath, sync: bool, /, **options: type | None
    ) -> tuple[Self, bool]: ...
    def serialize(self, time: object, /) -> bytes: ...
    def save(self, time: object, path: StrOrBytesPath, /) -> None: ...
    def sync(self) -> None: ...
    def close(self) -> None: ...

# For zset.redis.
_AnySet: TypeAlias = ZSet[Any, Any, Any]
_Point: TypeAlias = tuple[float, float]
_EARTH_RADIUS: float

def _inspect(
    path: str,
    begin: Callable[[_AnySet, int, bool], Callable[[bytes | int, Any, bytes | None, float], bool]],
    /,
) -> None: ...
def _encode_member(set: _AnySet, member: object, /) -> bytes: ...
def _encode_score(set: _AnySet, score: object, /) -> bytes: ...
def _encode_increment(set: _AnySet, by: object, /) -> bytes: ...
def _encode_bound(set: _AnySet, bound: object, past: bool, /) -> bytes | None: ...
def _cursor_key(set: _AnySet, cursor: str, reverse: bool, /) -> bytes: ...
def _decode_score(set: _AnySet, key: bytes | None, /) -> Any: ...
def _decode_key(set: _AnySet, key: bytes, /) -> tuple[Any, Any]: ...
def _read_key(set: _AnySet, rank: int, /) -> tuple[bytes, bytes | None, float] | None: ...
def _put_key(
    set: _AnySet, key: bytes, payload: bytes | None, deadline: float | None, /
) -> None: ...
def _next_sequence(set: _AnySet, /) -> bytes: ...
def _advance_sequence(set: _AnySet, sequence: bytes, /) -> None: ...
def _unpack_columns(packed: bytes, /) -> list[list[Any]]: ...
def _geo_cover(
    set: ZSet[Any, Any, Any], reach: float, /, **query: Any
) -> tuple[_Point, _Point, _Point, list[tuple[float, float]]]: ...
def _metres_in(unit: _Unit, /) -> float: ...
