"""GEO searches of a set that is in Redis.

GEOSEARCH misses members near the poles and longitude 180, and has no nearest-k search. So the
server only supplies candidates, and a ZSet searches those. They come from GEOSEARCH for a circle
that is clear of those places, in an ordinary sorted set, and otherwise from the score ranges that
cover the shape.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .._scalars import plain
from .._zset import _EARTH_RADIUS, _geo_cover, _metres_in
from ._plain import PlainStore
from ._store import ALL, Local, Store, clamp

_MARGIN = 1.0  # metres added to a circle, and the least that a search narrows to
_ROUNDING = 1e-4  # metres, more than two builds' distances can differ by
_SPARE = 256  # members that a search with a limit may fetch, beyond four times that limit

Hits = list[Any]


class Covering(NamedTuple):
    """zset_geo_covering. Points are (lon, lat), and a range is its (min, max) scores."""

    centre: tuple[float, float]
    south_west: tuple[float, float]
    north_east: tuple[float, float]
    ranges: list[tuple[float, float]]

    def is_safe_for_geosearch(self) -> bool:
        """Whether the nine cells that GEOSEARCH reads are sure to cover a circle in this box."""
        (west, south), (east, north) = self.south_west, self.north_east
        return max(-west, east) < 179 and max(-south, north) < 70


class Search:
    """One try at `query`, the keywords of ZSet.geo_search. `centre` holds its `member`, if any.

    Distances here are in the query's unit.
    """

    def __init__(self, store: Store, centre: Local, query: dict[str, Any]) -> None:
        centre.geo_search(**query)  # raises what ZSet would
        self._store, self._centre, self._query = store, centre, query.copy()
        self._with_payloads = bool(plain(self._query.pop("with_payloads")))
        self._metres = _metres_in(query["unit"])
        self._limit = clamp(plain(query["limit"]))

    async def hits(self) -> Hits | None:
        """The answer at one instant, or None if the centre moved meanwhile."""
        wants_nearest = self._query["polygon"] is None and not plain(self._query["reverse"])
        if wants_nearest and (hits := await self._by_geosearch()) is not None:
            return hits
        return await self._by_ranges(4 * self._limit + _SPARE if wants_nearest else ALL)

    async def _by_geosearch(self) -> Hits | None:
        """The places in a circle, or None unless GEOSEARCH is sure to have supplied them all."""
        if self._query["radius"] is None or not isinstance(store := self._store, PlainStore):
            return None
        covering = self._cover(math.inf)
        if not covering.is_safe_for_geosearch():
            return None
        metres = float(plain(self._query["radius"])) * self._metres + _MARGIN
        circle = b"FROMLONLAT", *covering.centre, b"BYRADIUS", metres, b"m"
        reply = await store.command(b"GEOSEARCH", *circle, b"COUNT", self._limit + 1, b"WITHHASH")
        places = store.empty.copy()
        places.add_many(store.entries(reply))
        hits = self._search(places, self._limit + 1)
        if hits is None or len(reply) <= self._limit:
            return hits
        # GEOSEARCH cuts equal distances anywhere, so the one to spare must be clearly farther.
        last_two = [distance * self._metres for _, distance in hits[self._limit - 1 :]]
        return hits[:-1] if len(last_two) == 2 and last_two[1] - last_two[0] > _ROUNDING else None

    async def _by_ranges(self, max_count: int) -> Hits | None:
        """Shrinks the reach to at most `max_count` places, then grows it until they suffice."""
        reach = full_reach = self._full_reach()
        store = self._store
        while True:
            is_whole = reach >= full_reach
            ranges = self._cover(math.inf if is_whole else reach).ranges
            cuts = [store.cut(score, False) for pair in ranges for score in pair]
            cuts += [store.cut(s, past) for s in self._centre.values() for past in (False, True)]
            reply = await store.run(
                store.scripts.gather, max_count, int(self._with_payloads), *cuts
            )
            if isinstance(reply, int):
                reach *= math.sqrt(max_count / reply) / 2
                max_count = max_count if reach * self._metres > _MARGIN else ALL
                continue
            hits = self._search(store.local(reply), self._limit)
            if hits is None or is_whole:
                return hits
            if sum(hit[1] < reach for hit in hits) == self._limit:
                return hits
            reach, max_count = 2 * reach, ALL

    def _full_reach(self) -> float:
        """About how far the shape extends from its centre."""
        sizes = {"radius": 1, "width": 0.5, "height": 0.5}
        given = [
            float(plain(self._query[name])) * part
            for name, part in sizes.items()
            if self._query[name] is not None
        ]
        return min(max(given, default=math.inf), math.pi * _EARTH_RADIUS / self._metres)

    def _cover(self, reach: float) -> Covering:
        return Covering(*_geo_cover(self._centre, reach, **self._query))

    def _search(self, places: Local, limit: int) -> Hits | None:
        if any(places.get(member) != score for member, score in self._centre.items()):
            return None
        query: dict[str, Any] = self._query | {"limit": limit}
        return places.geo_search(**query, with_payloads=self._with_payloads)
