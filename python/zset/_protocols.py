"""The parts of the standard library's protocols that are simplest to write in Python."""

import copyreg
import sys
from collections import abc
from typing import Any

from ._display import describe_view
from ._zset import ZSet, ZSetItems, ZSetKeys, ZSetValues

_SET_METHODS = (
    *("__eq__", "__le__", "__lt__", "__ge__", "__gt__", "__hash__", "isdisjoint"),
    *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
)


def index(self: Any, value: Any, start: int = 0, stop: int = sys.maxsize, /) -> int:
    """The first rank that holds `value`, or ValueError. O(n); ZSet.rank is O(log n)."""
    return int(self[:].index(value, start, stop))


def count(self: Any, value: Any, /) -> int:
    """How many ranks hold `value`. O(n); ZSet.count_by_score is O(log n)."""
    return int(self[:].count(value))


def _register_view(view: Any, protocol: Any) -> None:
    protocol.register(view)
    abc.Sequence.register(view)
    view.__repr__, view.index, view.count = describe_view, index, count
    if issubclass(protocol, abc.Set):
        # Borrowed, not inherited: a class made in Python would be slower to instantiate.
        view._from_iterable = set
        for name in _SET_METHODS:
            setattr(view, name, getattr(abc.Set, name))


def register_types() -> None:
    """Registers the extension's types with collections.abc."""
    abc.MutableMapping.register(ZSet)
    abc.Reversible.register(ZSet)
    _register_view(ZSetKeys, abc.KeysView)
    _register_view(ZSetValues, abc.ValuesView)
    _register_view(ZSetItems, abc.ItemsView)


def _instance_state(instance: Any) -> Any:
    """A subclass's own attributes, for pickle and copy."""
    if hasattr(instance, "__getstate__"):
        return instance.__getstate__()
    # Python 3.10 has no object.__getstate__. This is what it returns from 3.11 on.
    names = copyreg._slotnames(type(instance))  # type: ignore[attr-defined]
    slots = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    attributes = getattr(instance, "__dict__", None)
    return (attributes, slots) if slots else attributes


def _no_clock_yet() -> float:
    raise RuntimeError("a set cannot be used until its clock has been unpickled")


def _restore(cls: Any, snapshot: bytes, clock: abc.Callable[[], float]) -> Any:
    return cls.deserialize(snapshot, clock=clock)


def reduce(zset: Any, snapshot: bytes, clock: abc.Callable[[], float] | None) -> tuple[Any, ...]:
    """ZSet.__reduce__.

    A clock often leads back to its set, as `game.now` does to `game.board`. Pickle follows such a
    cycle only in an object's state, so the clock goes there, as a slot, unless a subclass has its
    own way to set its state or its attributes.
    """
    cls: Any = type(zset)
    state = _instance_state(zset)
    if clock is None:
        return cls.deserialize, (snapshot,), state
    if hasattr(cls, "__setstate__") or cls.__setattr__ is not object.__setattr__:
        return _restore, (cls, snapshot, clock), state
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    return _restore, (cls, snapshot, _no_clock_yet), (attributes, {"_zset_clock": clock, **slots})
