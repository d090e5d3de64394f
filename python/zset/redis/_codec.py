"""Members, scores and bounds as Redis writes them.

Arguments are plain values, as zset._scalars has it, and a ZSet has already validated them.
"""

from __future__ import annotations

import json
import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, SupportsInt

if TYPE_CHECKING:  # a TypeVar takes no default before Python 3.13
    from typing_extensions import TypeVar

    Member = TypeVar("Member", bound=str | bytes | int, default=str)
else:
    from typing import TypeVar

    Member = TypeVar("Member")

ALL = 2**40  # more than a key can hold, and exact in Lua
_SIGN = 2**63


def _pack(member: int) -> bytes:
    return (operator.index(member) + _SIGN).to_bytes(8, "big")


def _unpack(member: bytes) -> int:
    if len(member) != 8:
        raise ValueError(f"{member!r} is not a packed integer: use members=str or members=bytes")
    return int.from_bytes(member, "big") - _SIGN


_CONVERSIONS: dict[type, tuple[Callable[[Any], bytes], Callable[[bytes], Any]]] = {
    str: (str.encode, bytes.decode),
    bytes: (bytes, bytes),
    int: (_pack, _unpack),  # libzset's own packing, since digits would put 10 before 9
}


class Codec(Generic[Member]):
    """Converts one kind of member."""

    def __init__(self, members: type[Member]) -> None:
        self.encode: Callable[[Member], bytes] = _CONVERSIONS[members][0]
        self.decode: Callable[[bytes], Member] = _CONVERSIONS[members][1]

    def entries(self, reply: Any) -> list[tuple[Member, float]]:
        """Reads a script's JSON, RESP2's flat array or RESP3's pairs."""
        if isinstance(reply, bytes):
            flat = iter(json.loads(reply.decode("latin-1")))
            return [(self.decode(m.encode("latin-1")), float(next(flat)) + 0.0) for m in flat]
        if reply and isinstance(reply[0], bytes):
            reply = zip(reply[::2], reply[1::2], strict=True)
        return [(self.decode(member), float(score) + 0.0) for member, score in reply]

    def ties(self, reply: bytes) -> list[tuple[Member, float]]:
        """Reads a script's JSON of one score and its members."""
        score, members = json.loads(reply.decode("latin-1"))
        score = as_score(score)
        return [(self.decode(member.encode("latin-1")), score) for member in members]

    def batch(self, entries: list[tuple[Member, Any]]) -> bytes:
        """ZADD's arguments as JSON, which is quicker to send than so many strings."""
        words: list[str] = []
        for member, score in entries:
            words += repr(as_score(score)), self.encode(member).decode("latin-1")
        return json.dumps(words, ensure_ascii=False).encode("latin-1")

    def lex_bounds(
        self,
        min: Member | None,
        max: Member | None,
        exclude_min: bool,
        exclude_max: bool,
        prefix: Member | None,
    ) -> tuple[bytes, bytes]:
        if prefix is not None:
            stem = self.encode(prefix).rstrip(b"\xff")
            past = b"(%s%c" % (stem[:-1], stem[-1] + 1) if stem else b"+"
            return b"[" + self.encode(prefix), past
        return (
            b"-" if min is None else (b"(" if exclude_min else b"[") + self.encode(min),
            b"+" if max is None else (b"(" if exclude_max else b"[") + self.encode(max),
        )


def as_score(value: Any) -> float:
    """An argument or a reply as a float. Adding 0 turns -0 into 0."""
    return float(value) + 0.0


def clamp(count: SupportsIndex | None) -> int:
    """A rank or a count within the server's range. None is no limit."""
    return ALL if count is None else max(-ALL, min(operator.index(count), ALL))


def score_bounds(
    min: float | None, max: float | None, exclude_min: bool, exclude_max: bool
) -> tuple[str, str]:
    return _bound(min, exclude_min, -math.inf), _bound(max, exclude_max, math.inf)


def _bound(value: Any, exclude: bool, outward: float) -> str:
    if value is None:
        return repr(outward)
    bound = float(value)
    if 2**53 <= abs(bound) < math.inf and (whole := _integer(value)) not in (None, bound):
        # No score lies between an integer and its nearest float, so only that float is in doubt.
        exclude = (bound > whole) == (outward > 0)
    return f"({bound!r}" if exclude else repr(bound)


def _integer(value: Any) -> Any:
    """The number as an int, or None if it is not exactly one."""
    try:
        return operator.index(value)
    except TypeError:
        return int(value) if isinstance(value, SupportsInt) and value == int(value) else None


def flag_words(nx: bool, xx: bool, gt: bool, lt: bool) -> list[bytes]:
    if not (nx or xx or gt or lt):
        return []
    flags = {b"NX": nx, b"XX": xx, b"GT": gt, b"LT": lt}
    return [word for word, is_set in flags.items() if is_set]
