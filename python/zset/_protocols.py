"""Enrols the extension's types with collections.abc."""

from collections import abc
from typing import Any

from ._display import describe_view
from ._zset import ZSet, ZSetItems, ZSetKeys, ZSetValues

_SET_METHODS = (
    *("__eq__", "__le__", "__lt__", "__ge__", "__gt__", "__hash__", "isdisjoint"),
    *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
)


def _enrol(concrete: Any, protocol: Any) -> None:
    protocol.register(concrete)
    if issubclass(protocol, abc.MappingView):
        concrete.__repr__ = describe_view
    if issubclass(protocol, abc.Set):
        # Borrowed, not inherited: a class made in Python would be slower to instantiate.
        concrete._from_iterable = set
        for name in _SET_METHODS:
            setattr(concrete, name, getattr(abc.Set, name))


def enrol_all() -> None:
    _enrol(ZSet, abc.MutableMapping)
    _enrol(ZSet, abc.Reversible)
    _enrol(ZSetKeys, abc.KeysView)
    _enrol(ZSetValues, abc.ValuesView)
    _enrol(ZSetItems, abc.ItemsView)
