"""All of a set's calls together, and its options as attributes."""

from __future__ import annotations

import operator
from typing import Any

from .._overridable import Overridable
from .._zset import ZSet
from ._batches import BatchCalls
from ._board import BoardCalls
from ._geo import GeoCalls
from ._ranges import RangeCalls
from ._store import Local, Store
from ._transfer import TransferCalls


class SetCalls(BatchCalls, BoardCalls, RangeCalls, GeoCalls, TransferCalls):
    pass


def _option(name: str) -> Any:
    return property(operator.attrgetter(f"_empty.{name}"), doc=getattr(ZSet, name).__doc__)


class SetOptions:
    _empty: Local
    _store: Store

    scores, members, descending, ties = map(_option, ("scores", "members", "descending", "ties"))
    # As on a ZSet, a subclass may use these names for its own attributes.
    payloads, ttl, max_size = (Overridable(_option(n)) for n in ("payloads", "ttl", "max_size"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self._store.transport.key!r}>"

    def __getattr__(self, name: str) -> Any:
        is_local = not name.startswith("_") and hasattr(ZSet, name)
        hint = ": a local ZSet has it, such as download() returns" if is_local else ""
        raise AttributeError(f"{type(self).__name__} has no {name!r}{hint}")
