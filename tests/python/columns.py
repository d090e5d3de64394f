"""The forms that a column comes in, from NumPy, pandas, Polars and Arrow."""

import math

import numpy as np
import pytest

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])

DTYPES = {str: "U", bytes: "S", int: "i8", float: "f8"}
ARROW_TYPES = {str: pa.string(), bytes: pa.binary(), int: pa.int64(), float: pa.float64()}
LARGE_TYPES = {str: pa.large_string(), bytes: pa.large_binary()}
VIEW_TYPES = {str: pa.string_view(), bytes: pa.binary_view()}


def arrow(values, kind):
    return pa.array(values, ARROW_TYPES[kind])


def chunked(values, kind):
    return pa.chunked_array([values[:1], [], values[1:]], ARROW_TYPES[kind])


def chunked_dictionaries(values, kind):
    parts = [kind(), *values[:1]], [kind(), *values[1:]]
    return pa.chunked_array([arrow(part, kind).dictionary_encode()[1:] for part in parts])


def polars_chunks(values, kind):
    parts = [kind(), *values[:1]], values[1:]
    return pl.concat([pl.Series(part, dtype=kind) for part in parts], rechunk=False)[1:]


def unaligned(values, kind):
    array = numpy_array(values, kind)
    records = np.zeros(len(array), [("byte", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


def numpy_array(values, kind):
    return np.array(values, DTYPES[kind])


def masked(values, kind):
    filled = [kind() if value is None else value for value in values]
    return np.ma.array(numpy_array(filled, kind), mask=[value is None for value in values])


def big_endian(values, kind):
    array = numpy_array(values, kind)
    return array.astype(array.dtype.newbyteorder(">"))


# Each makes an array of a list and its items' type.
NULLABLE_ARRAYS = {
    "masked": masked,
    "Arrow": arrow,
    "Arrow, chunked": chunked,
    "Arrow, sliced": lambda values, kind: arrow([kind(), *values], kind)[1:],
    "Arrow, large": lambda values, kind: pa.array(values, LARGE_TYPES.get(kind, ARROW_TYPES[kind])),
    "Arrow, views": lambda values, kind: pa.array(values, VIEW_TYPES.get(kind, ARROW_TYPES[kind])),
    "Arrow, nulls in a dictionary": lambda values, kind: arrow(values, kind).dictionary_encode(
        "encode"
    ),
    "Arrow, a dictionary for each chunk": chunked_dictionaries,
    "Arrow, dictionary": lambda values, kind: arrow(values, kind).dictionary_encode(),
    "pandas, Arrow": lambda values, kind: pd.Series(values, dtype=pd.ArrowDtype(ARROW_TYPES[kind])),
    "Polars": lambda values, kind: pl.Series(values, dtype=kind),
    "Polars, chunked and sliced": polars_chunks,
}
UNTYPED_WHEN_EMPTY = {
    "objects": lambda values, _: np.array(values, object),
    "pandas": lambda values, _: pd.Series(values, index=range(len(values), 0, -1)),
    "pandas, Index": lambda values, _: pd.Index(values),
    "pandas, nullable": lambda values, _: pd.array(values),
    "pandas, objects": lambda values, _: pd.Series(values, dtype=object),
    "Polars, objects": lambda values, _: pl.Series(values, dtype=pl.Object),
    "pandas, categories": lambda values, _: pd.Series(values, dtype="category"),
}
TYPED_ARRAYS = NULLABLE_ARRAYS | {
    "NumPy": numpy_array,
    "NumPy, strided": lambda values, kind: numpy_array(values[::-1], kind).repeat(2)[::-2],
    "NumPy, unaligned": unaligned,
    "NumPy, big-endian": big_endian,
}
ARRAYS = TYPED_ARRAYS | UNTYPED_WHEN_EMPTY
MEMBERS = {str: ["b", "мост", "a", "b"], bytes: [b"b", b"\xff", b"a", b"b"], int: [2, -7, 1, 2]}
SCORES = {float: [1.5, -math.inf, 0.1, 4.0], int: [1, 2**60 + 1, -3, 4]}


def each(name, arrays):
    return pytest.mark.parametrize(name, arrays.values(), ids=arrays)
