"""Calls on one member."""

from __future__ import annotations

from typing import Any, NoReturn, cast

from .._outcome import Outcome
from .._zset import ZSet
from ._base import Calls, checked, seconds
from ._encoded import EncodedStore
from ._store import NoSum

_MISSING: Any = object()
OUTCOMES = sorted(Outcome)  # quicker than calling Outcome


class MemberCalls(Calls):
    async def size(self) -> int:
        """How many members there are."""
        return await self._store.size()

    async def contains(self, member: object) -> bool:
        """Whether the member is there."""
        return await self.get(member) is not None

    async def get(self, member: Any, default: Any = None) -> Any:
        """A member's score, or `default`."""
        sought = self._sought(member)
        score = None if sought is None else await self._store.score(sought)
        return default if score is None else score

    async def _assign(self, member: Any, score: Any) -> None:
        self._empty.copy()[member] = score
        await self._store.assign(member, score)

    @checked
    async def add(
        self,
        member: Any,
        score: Any,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        payload: Any = None,
        ttl: Any = None,
    ) -> Outcome:
        row = member, score, payload
        return OUTCOMES[await self._store.add(row, (nx, xx, gt, lt), seconds(ttl))]

    @checked
    async def incr(
        self,
        member: Any,
        by: Any = 1,
        *,
        nx: bool = False,
        xx: bool = False,
        gt: bool = False,
        lt: bool = False,
        payload: Any = None,
        ttl: Any = None,
    ) -> Any:
        score = await self._store.incr((member, by, payload), (nx, xx, gt, lt), seconds(ttl))
        return self._raise_for_sum(score, by) if type(score) is NoSum else score

    def _raise_for_sum(self, failure: NoSum, by: Any) -> NoReturn:
        """Has ZSet raise its own error, by making the same increment."""
        scratch: Any = ZSet({"": failure.score}, scores=self._empty.scores)
        scratch.incr("", by)
        raise AssertionError(f"the script could not add {by!r} to {failure.score!r}, but ZSet can")

    async def setdefault(self, member: Any, default: Any = None) -> Any:
        """The member's score, after adding it with `default` if it was absent."""
        if default is None:
            score = await self.get(member)
            return self._empty.setdefault(member) if score is None else score  # which raises
        self._empty.copy().setdefault(member, default)
        score = await self._store.setdefault(member, default)
        return default if score is None else score

    @checked
    async def discard(self, member: Any) -> bool:
        return bool(await self._store.discard([self._store.encode_member(member)]))

    async def pop(self, member: Any, default: Any = _MISSING) -> Any:
        """Removes a member and returns its score; if it is absent, `default` or KeyError."""
        self._empty.pop(member, None)
        score = await self._store.pop(self._store.encode_member(member))
        if score is None and default is _MISSING:
            raise KeyError(member)
        return default if score is None else score

    async def clear(self) -> None:
        """Removes every member, and with them the set's keys and its expiry."""
        await self._store.clear()

    @checked
    async def get_payload(self, member: Any) -> Any:
        return await self._store.payload(self._store.encode_member(member))

    @checked
    async def set_payload(self, member: Any, payload: Any) -> None:
        store = cast(EncodedStore, self._store)  # or the check would have raised
        if not await store.set_payload(store.encode_member(member), payload):
            raise KeyError(member)

    @checked
    async def get_ttl(self, member: Any) -> float | None:
        return await self._store.time_left(self._store.encode_member(member))

    @checked
    async def set_ttl(self, member: Any, ttl: Any) -> None:
        store = cast(EncodedStore, self._store)  # likewise
        if not await store.set_ttl(store.encode_member(member), cast(float, seconds(ttl))):
            raise KeyError(member)
