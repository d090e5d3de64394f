"""Redis's sorted set as a library: a mapping from members to scores, kept in order."""

from ._outcome import Outcome
from ._protocols import enrol_all as _enrol_all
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
    "ZSetValues",
    "difference",
    "intersection",
    "intersection_size",
    "union",
]

_enrol_all()
