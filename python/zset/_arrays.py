"""The iterables that batches come in, such as the arrays of NumPy, pandas, Polars and Arrow.

A table is rejected wherever it turns up, since iterating one yields its columns or their names.
"""

import functools
import sys
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from ._scalars import is_subclass, unbox

_EXACT_FLOAT_LIMIT = 2**53
_DTYPES = {int: "int64", float: "float64"}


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
        return list(values)
    if getattr(values, "ndim", 1) != 1:
        raise TypeError(f"{name} must have one dimension, not the shape {values.shape}")
    if _dtype_kind(values) in "mM":
        return list(values)  # tolist() would turn nanoseconds into bare integers
    items: list[Any] = getattr(values, method)()
    return items


def lookup_column(members: Any, name: str) -> list[Any]:
    """As `column`. pandas stores integers as floats once one is missing, so they are restored."""
    if type(members) is list:
        return members.copy()
    items = column(members, name)
    if type(members).__module__.startswith("pandas") and members.dtype == "float64":
        return [int(x) if x.is_integer() and abs(x) < _EXACT_FLOAT_LIMIT else x for x in items]
    return items


def _is_null(item: Any) -> bool:
    value = unbox(item)
    return value is None or (isinstance(value, float) and value != value)


def _reject_nulls(items: list[Any], name: str) -> None:
    for index, item in enumerate(items):
        if _is_null(item):
            raise ValueError(f"{name} has a null or a NaN (at index {index})")


def _declared_type(array: Any) -> type | None:
    """The Python type that an array's own type stands for, if it is int or bytes."""
    dtype = getattr(array, "dtype", None)
    if hasattr(dtype, "to_python"):  # Polars
        return dtype.to_python()  # type: ignore[no-any-return, union-attr]
    if hasattr(dtype, "categories"):  # pandas
        return _declared_type(dtype.categories)  # type: ignore[union-attr]
    if arrow_type := getattr(dtype, "pyarrow_dtype", getattr(array, "type", None)):
        name = str(getattr(arrow_type, "value_type", arrow_type))
        return (
            int if name.startswith(("int", "uint", "bool")) else bytes if "binary" in name else None
        )
    return {"i": int, "u": int, "b": int, "S": bytes}.get(_dtype_kind(array))


def _read_column(values: Any, name: str, never_null: set[type]) -> tuple[list[Any], type | None]:
    """A column's items, and their type if it is a typed array of integers or of bytes."""
    items = column(values, name)
    types = set(map(type, items))
    if not types <= never_null:
        _reject_nulls(items, name)
    if not _list_method(values.__class__):
        return items, None
    if not items:
        return items, _declared_type(values)
    for kind, base in (int, Integral), (bytes, bytes):
        if all(issubclass(cls, base) for cls in types):
            return items, kind
    return items, None


def _read_rows(values: Any, name: str) -> list[Any]:
    """Scores of several fields, which in NumPy are the rows of a 2-D or a structured array."""
    is_array = is_subclass(type(values), "numpy", "ndarray")
    items = list(values) if is_array else column(values, name)
    # Not tolist(), which would turn nanoseconds into bare integers.
    items = [tuple(row) if hasattr(row, "dtype") and _has_fields(row) else row for row in items]
    for index, row in enumerate(items):
        if any(map(_is_null, row if isinstance(row, tuple | list) else [row])):
            raise ValueError(f"{name} has a null or a NaN (at index {index})")
    return items


def _has_fields(row: Any) -> bool:
    return bool(row.ndim or row.dtype.names)


def zip_columns(members: Any, scores: Any, options: dict[str, Any]) -> Iterable[tuple[Any, Any]]:
    """The pairs for ZSet.from_arrays. Adds to `options` the kinds that it leaves out."""
    members, member_type = _read_column(members, "members", {str, bytes, int})
    if isinstance(options.get("scores"), tuple | list):
        scores, score_type = _read_rows(scores, "scores"), None
    else:
        scores, score_type = _read_column(scores, "scores", {int, float})  # libzset finds a NaN
    if len(members) != len(scores):
        raise ValueError(
            f"the lengths differ: {len(members)} members and {len(scores)} scores, so one is "
            f"missing (at index {min(len(members), len(scores))})"
        )
    options.setdefault("members", member_type if member_type in (int, bytes) else str)
    options.setdefault("scores", int if score_type in (int, bool) else float)
    return zip(members, scores, strict=True)


def to_numpy(items: list[Any], item_type: Any, dtype: Any, copy: bool | None) -> Any:
    """A view's __array__. Text stays as objects, since NumPy's strings drop trailing NULs."""
    if copy is False:
        raise ValueError("a set's view cannot become an array without a copy")
    if dtype is None and isinstance(item_type, tuple):
        dtype = [(f"score_{i}", _DTYPES[field]) for i, field in enumerate(item_type)]
    elif dtype is None:
        dtype = _DTYPES.get(item_type, object)
    array = sys.modules["numpy"].array(items, dtype)
    return array.reshape(-1, 2) if item_type is tuple else array
