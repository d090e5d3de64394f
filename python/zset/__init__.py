"""Redis's sorted set as a library: a mapping from members to scores, kept in order."""

from ._like import ZSetLike
from ._outcome import Outcome
from ._protocols import register_types as _register_types
from ._zset import (
    ZSet,
    ZSetItems,
    ZSetKeys,
    ZSetValues,
    difference,
    intersection,
    intersection_size,
    union,
)
from ._zset import __version__ as __version__

__all__ = [
    "Outcome",
    "ZSet",
    "ZSetItems",
    "ZSetKeys",
    "ZSetLike",
    "ZSetValues",
    "difference",
    "intersection",
    "intersection_size",
    "union",
]

_register_types()
