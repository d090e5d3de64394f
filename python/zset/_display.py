"""Reprs that stay short for a set of any size."""

import reprlib
from collections.abc import Callable
from typing import Any

from ._zset import ZSet

_SHOWN = 6
_DEFAULTS = ZSet()
_OPTIONS = ("scores", "members", "descending", "ties", "listpack_entries", "listpack_value")


def _preview(view: Any, show: Callable[[Any], str]) -> str:
    parts = [show(item) for item in view[:_SHOWN]]
    if len(view) > _SHOWN:
        parts.append(f"... {len(view) - _SHOWN} more")
    return ", ".join(parts)


def describe(zset: ZSet[Any, Any]) -> str:
    entries = _preview(ZSet.items(zset), lambda entry: f"{reprlib.repr(entry[0])}: {entry[1]!r}")
    parts = [f"{{{entries}}}"] if entries else []
    for name in _OPTIONS:
        value = getattr(zset, name)
        if value != getattr(_DEFAULTS, name):
            parts.append(f"{name}={getattr(value, '__name__', repr(value))}")
    return f"{type(zset).__name__}({', '.join(parts)})"


def describe_view(view: Any) -> str:
    return f"{type(view).__name__}([{_preview(view, reprlib.repr)}])"
