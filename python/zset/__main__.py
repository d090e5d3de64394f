"""python -m zset FILE: shows a snapshot or a durable set's file, and changes nothing."""

import argparse
import base64
import json
import math
import os
import reprlib
import sys
from collections.abc import Callable
from errno import EINVAL, EPIPE
from itertools import count
from typing import Any

from ._display import OPTIONS, show_option
from ._zset import ZSet, _inspect

_SHOWN = 10
_AnySet = ZSet[Any, Any, Any]
_Visitor = Callable[[bytes | int, Any, bytes | None, float], bool]


def _fields(
    like: _AnySet, member: bytes | int, score: object, payload: bytes | None, deadline: float
) -> dict[str, object]:
    fields = {"member": _decoded(member, like.members), "score": score}
    if like.payloads:
        fields["payload"] = _decoded(payload, like.payloads)
    if like.ttl:
        fields["deadline"] = deadline if deadline < math.inf else None
    return fields


def _decoded(value: bytes | int | None, kind: type) -> object:
    """C and Lua can put any bytes in a string. Those that are not UTF-8 stay bytes."""
    try:
        return value.decode() if kind is str and isinstance(value, bytes) else value
    except UnicodeDecodeError:
        return value


def _for_json(value: object) -> object:
    """JSON has neither bytes nor infinities."""
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    if isinstance(value, tuple):
        return [_for_json(field) for field in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _begin_json(like: _AnySet, _size: int, _own_clock: bool) -> _Visitor:
    def visit(*row: Any) -> bool:
        print(json.dumps({name: _for_json(value) for name, value in _fields(like, *row).items()}))
        return True

    return visit


def _begin_summary(like: _AnySet, size: int, own_clock: bool) -> _Visitor:
    for name in OPTIONS:
        print(f"{name}: {show_option(getattr(like, name))}")
    if like.ttl:
        print("clock:", "its own" if own_clock else "the system's")
    print(f"size: {size}")

    ranks, short = count(), reprlib.Repr()
    short.maxstring = short.maxother = 80
    short.maxtuple = 8

    def visit(*row: Any) -> bool:
        rank = next(ranks)
        if rank == _SHOWN:
            print(f"... and {size - _SHOWN} more")
            return False
        # repr escapes control characters, so that no member can drive the terminal.
        print(rank, *(f"{name}={short.repr(value)}" for name, value in _fields(like, *row).items()))
        return True

    return visit


def _is_broken_pipe(error: Exception) -> bool:
    """As after `| head`. Windows reports it as EINVAL."""
    return isinstance(error, OSError) and not error.filename and error.errno in (EPIPE, EINVAL)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m zset",
        description="Show the options, size and first entries of a snapshot or a durable file. "
        "Nothing is changed or expired.",
    )
    parser.add_argument("file")
    parser.add_argument("--json", action="store_true", help="print every entry, as JSON Lines")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _inspect(arguments.file, _begin_json if arguments.json else _begin_summary)
        sys.stdout.flush()
    except (OSError, ValueError) as error:
        if not _is_broken_pipe(error):
            sys.exit(f"{parser.prog}: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        sys.exit(1)


if __name__ == "__main__":
    main()
