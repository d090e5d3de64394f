"""Reprs that stay short for a set of any size."""

import reprlib
from collections.abc import Callable
from typing import Any

from ._zset import ZSet

_SHOWN = 6
_DEFAULTS = ZSet()
OPTIONS = (
    *("scores", "members", "descending", "ties", "listpack_entries", "listpack_value"),
    *("payloads", "ttl", "max_size"),
)


def _preview(head: tuple[list[Any], int], show: Callable[[Any], str]) -> str:
    items, size = head
    parts = [show(item) for item in items]
    if size > _SHOWN:
        parts.append(f"... {size - _SHOWN} more")
    return ", ".join(parts)


def show_option(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(show_option, value))})"
    if callable(value):  # a bound method's repr would show its object, which may show the set
        return getattr(value, "__name__", f"<{type(value).__name__}>")
    return repr(value)


def describe(zset: ZSet[Any, Any, Any], items: Any) -> str:
    path = vars(ZSet)["path"].__get__(zset)
    head = items._head(_SHOWN)
    if head is None:
        return f"<closed {type(zset).__name__}, path={path!r}>"
    entries = _preview(head, lambda entry: f"{reprlib.repr(entry[0])}: {entry[1]!r}")
    parts = [f"{{{entries}}}"] if entries else []
    for name in (*OPTIONS, "clock"):
        value = vars(ZSet)[name].__get__(zset)  # a subclass may use the name for something else
        default = getattr(_DEFAULTS, name)
        if value is not None and (default is None or value != default):
            parts.append(f"{name}={show_option(value)}")
    if path is not None:
        parts.append(f"path={path!r}")
    return f"{type(zset).__name__}({', '.join(parts)})"


def describe_view(view: Any) -> str:
    head = view._head(_SHOWN)
    if head is None:
        return f"<{type(view).__name__} of a closed set>"
    return f"{type(view).__name__}([{_preview(head, reprlib.repr)}])"
