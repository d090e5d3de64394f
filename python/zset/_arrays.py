"""The iterables that batches come in, such as the arrays of NumPy, pandas, Polars and Arrow.

The extension reads an array of numbers or strings itself, from a buffer or from Arrow's capsules,
which `typed_source` finds. Everything else becomes a list.

A table is rejected wherever it turns up, since iterating one yields its columns or their names.
"""

import functools
import sys
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any

from ._scalars import is_subclass, unbox

_EXACT_FLOAT_LIMIT = 2**53
_DTYPES = {int: "int64", float: "float64"}
_BUFFER_ARRAYS = ("numpy", "ndarray"), ("array", "array"), ("builtins", "memoryview")
_PANDAS_ARRAYS = (
    ("pandas", "Series"),
    ("pandas", "Index"),
    ("pandas.api.extensions", "ExtensionArray"),
)

# A memoryview, a stream's capsule, or a schema's and an array's; and a mask of the nulls, if any.
_Source = tuple[Any, memoryview | None]


@functools.lru_cache(256)
def _is_table(cls: type) -> bool:
    exports = "__arrow_c_stream__", "__dataframe__", "collect_schema"
    has_columns = hasattr(cls, "columns") or hasattr(cls, "schema")
    return has_columns and any(hasattr(cls, name) for name in exports)


@functools.lru_cache(256)
def _list_method(cls: type) -> str | None:
    """The name of the method that makes a list of a typed array, or None for other iterables."""
    if not hasattr(cls, "dtype") and not hasattr(cls, "type"):
        return None
    return next((name for name in ("to_pylist", "tolist", "to_list") if hasattr(cls, name)), None)


def _dtype_kind(array: Any) -> str:
    """NumPy's letter for an array's type, which pandas has too."""
    return str(getattr(getattr(array, "dtype", None), "kind", "?"))


def pairs(items: Any) -> Any:
    """The (member, score) pairs of a mapping, or the iterable itself."""
    if _is_table(items.__class__):
        raise TypeError(
            f"expected a mapping or pairs, not a table ({type(items).__name__}): pass two of its "
            "columns to ZSet.from_arrays(members, scores)"
        )
    if hasattr(items, "items"):
        return items.items()
    return dict(items).items() if hasattr(items, "keys") else items


def rows(values: Any, name: str) -> Any:
    """The argument `name`, which should be an iterable of pairs."""
    if _is_table(values.__class__):
        raise TypeError(
            f"{name} must be an iterable of pairs, not a table ({type(values).__name__}): "
            "zip two of its columns"
        )
    return values


def column(values: Any, name: str) -> list[Any]:
    """The items of the argument `name`, which should be an iterable of single values."""
    cls = values.__class__
    if isinstance(values, str | bytes | bytearray):
        raise TypeError(f"expected an iterable of {name}, not one {cls.__name__}")
    if _is_table(cls) or getattr(getattr(values, "dtype", None), "names", None):
        raise TypeError(f"{name} must be one column, not a table ({cls.__name__}): select one")
    if not (method := _list_method(cls)):
        if not hasattr(cls, "__iter__") and not hasattr(cls, "__getitem__"):
            raise TypeError(f"{name} must be an array or another iterable, not {cls.__name__}")
        return list(values)
    if getattr(values, "ndim", 1) != 1:
        raise TypeError(f"{name} must have one dimension, not the shape {values.shape}")
    if _dtype_kind(values) in "mM":
        return list(values)  # tolist() would turn nanoseconds into bare integers
    items: list[Any] = getattr(values, method)()
    return items


def _has_pandas_floats(values: Any) -> bool:
    if _source_finder(values.__class__) is not _pandas_source:
        return False
    return bool(getattr(values.dtype, "categories", values).dtype == "float64")


def lookup_column(members: Any, name: str) -> list[Any]:
    """As `column`. pandas stores integers as floats once one is missing, so they are restored."""
    if type(members) is list:
        return members.copy()
    items = column(members, name)
    if _has_pandas_floats(members):
        return [int(x) if x.is_integer() and abs(x) < _EXACT_FLOAT_LIMIT else x for x in items]
    return items


def is_column(value: Any) -> bool:
    """Whether it holds a value for each member, rather than being one value."""
    if isinstance(value, str | bytes) or hasattr(value, "as_py") or not getattr(value, "ndim", 1):
        return False
    return isinstance(value, Iterable) or _source_finder(value.__class__) is not None


def is_null(item: Any) -> bool:
    """Whether it is a null or a NaN, or a score with one among its fields."""
    if isinstance(item, tuple | list):
        return any(map(_is_null_scalar, item))
    return _is_null_scalar(item)


def _is_null_scalar(item: Any) -> bool:
    value = unbox(item)
    is_real = isinstance(value, float) or _dtype_kind(value) == "f"
    return value is None or (is_real and not getattr(value, "ndim", 0) and bool(value != value))


def item_type(array: Any, items: tuple[Any, ...]) -> type | None:
    """int or bytes, if the items of an array, but not of a plain iterable, are all of that type."""
    if not _list_method(array.__class__):
        return None
    samples = dict(zip(map(type, items), items, strict=True))
    types = [cls for cls, sample in samples.items() if not is_null(sample)]
    for kind, base in (int, Integral), (bytes, bytes):
        if types and all(issubclass(cls, base) for cls in types):
            return kind
    return None


def split_fields(scores: Any) -> tuple[Any, ...]:
    """A column for each field of a structured or a 2-D NumPy array; or else only `scores`."""
    if is_subclass(type(scores), "numpy", "ndarray"):
        if len(scores.dtype.names or ()) > 1:
            return tuple(scores[name] for name in scores.dtype.names)
        if scores.ndim == 2 and scores.shape[1] > 1:
            return tuple(scores.T)
    return (scores,)


def _buffer_source(values: Any) -> _Source | None:
    try:
        return memoryview(values), None
    except (TypeError, ValueError):  # as for NumPy's times and variable-width strings
        return None


def _with_mask(values: Any, mask: Any) -> _Source | None:
    source = typed_source(values)
    return source and (source[0], memoryview(mask))


def _masked_source(array: Any) -> _Source | None:
    return _with_mask(array.data, sys.modules["numpy.ma"].getmaskarray(array))


def _pandas_source(values: Any) -> _Source | None:
    """A Series' own export needs PyArrow, so only what is already in Arrow is read that way."""
    dtype, array = values.dtype, getattr(values, "array", values)
    if hasattr(dtype, "categories"):
        if not len(dtype.categories):
            return None
        return _with_mask(dtype.categories.take(array.codes), array.codes < 0)
    if str(getattr(dtype, "storage", "")).startswith("pyarrow"):
        return typed_source(array.__arrow_array__())
    numpy_dtype = getattr(dtype, "numpy_dtype", dtype)
    if not is_subclass(type(numpy_dtype), "numpy", "dtype") or numpy_dtype.kind not in "biuf":
        return None
    if is_subclass(type(array), "pandas.arrays", "NumpyExtensionArray"):
        return _buffer_source(array.__array__())
    return _with_mask(array.to_numpy(numpy_dtype, na_value=numpy_dtype.type()), array.isna())


def _polars_source(series: Any) -> _Source | None:
    return None if series.dtype.is_object() else (series.__arrow_c_stream__(), None)


@functools.lru_cache(256)
def _source_finder(cls: type) -> Callable[[Any], _Source | None] | None:
    if _is_table(cls) or issubclass(cls, Mapping) or is_subclass(cls, "pandas", "MultiIndex"):
        return None
    if is_subclass(cls, "numpy.ma", "MaskedArray"):
        return _masked_source
    if any(is_subclass(cls, *name) for name in _PANDAS_ARRAYS):
        return _pandas_source
    if is_subclass(cls, "polars", "Series"):
        return _polars_source
    if hasattr(cls, "__arrow_c_array__"):
        return lambda array: (array.__arrow_c_array__(), None)
    if hasattr(cls, "__arrow_c_stream__"):
        return lambda stream: (stream.__arrow_c_stream__(), None)
    if any(is_subclass(cls, *name) for name in _BUFFER_ARRAYS):
        return _buffer_source
    return None


def typed_source(values: Any) -> _Source | None:
    """Where the extension may read an array with no object for each row, if anywhere."""
    find = _source_finder(values.__class__)
    return find(values) if find else None


def _restored_integers(members: Any) -> _Source | None:
    reals = members.to_numpy()
    mask = reals != reals
    known = sys.modules["numpy"].where(mask, 0, reals)
    are_exact = (abs(known) < _EXACT_FLOAT_LIMIT) & (known == known.round())
    # An empty column is float64 by default, which says nothing about the members to come.
    return _with_mask(known.astype("int64"), mask) if len(reals) and are_exact.all() else None


def member_source(members: Any) -> _Source | None:
    """As `typed_source`, with pandas' integers restored as by `lookup_column`."""
    find = _source_finder(members.__class__)
    if find is _pandas_source and _has_pandas_floats(members):
        return _restored_integers(members)
    return find(members) if find else None


def to_numpy(items: bytearray | list[Any], kind: Any, dtype: Any, copy: bool | None) -> Any:
    """A view's __array__, from packed numbers or from a list. `kind` is the items' type.

    Text stays as objects, since NumPy's strings drop trailing NULs.
    """
    if copy is False:
        raise ValueError("a set's view cannot become an array without a copy")
    numpy = sys.modules["numpy"]
    if isinstance(items, list):
        array = numpy.array(items, object if dtype is None else dtype)
        return array.reshape(-1, 2) if kind is tuple else array
    if not isinstance(kind, tuple):
        array = numpy.frombuffer(items, _DTYPES[kind])
        return array if dtype is None else array.astype(dtype, copy=False)
    array = numpy.frombuffer(items, [(f"score_{i}", _DTYPES[cls]) for i, cls in enumerate(kind)])
    if dtype is None:
        return array
    array = numpy.array(array.tolist(), dtype)
    return array if array.dtype.names else array.reshape(-1, len(kind))  # also if it is empty
