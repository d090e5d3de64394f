"""Places."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from .._arrays import column, lookup_column, rows
from .._outcome import Outcome
from .._scalars import plain
from .._zset import ZSet
from ._base import Calls, checked, seconds
from ._geo_search import Search
from ._members import OUTCOMES
from ._store import Local


def _geohash(lon: Any, lat: Any) -> float:
    place: Local = ZSet()
    place.geo_add("", lon=lon, lat=lat)
    return float(place[""])


class GeoCalls(Calls):
    @checked
    async def geo_add(
        self,
        member: Any,
        *,
        lon: float,
        lat: float,
        nx: bool = False,
        xx: bool = False,
        payload: Any = None,
        ttl: Any = None,
    ) -> Outcome:
        row = member, _geohash(lon, lat), payload
        return OUTCOMES[await self._store.add(row, (nx, xx, False, False), seconds(ttl))]

    async def geo_add_many(
        self,
        members: Iterable[Any],
        lons: Iterable[float],
        lats: Iterable[float],
        *,
        nx: bool = False,
        xx: bool = False,
    ) -> tuple[int, int]:
        """Adds or moves places as if one by one. Returns how many were added and how many moved."""
        members = lookup_column(members, "members")
        lons, lats = column(lons, "lons"), column(lats, "lats")
        self._empty.copy().geo_add_many(members, lons, lats, nx=nx, xx=xx)
        numbers, geohashes = range(len(members)), ZSet(members=int)
        geohashes.geo_add_many(numbers, lons, lats)
        places = list(zip(members, geohashes.get_many(numbers), strict=True))
        return await self._store.add_many(places, (plain(nx), plain(xx), False, False), None)

    async def _places(self, *members: Any) -> Local:
        return await self._store.subset(list(map(self._store.encode_member, members)), whole=False)

    @checked
    async def geo_position(self, member: Any) -> tuple[float, float] | None:
        return (await self._places(member)).geo_position(member)

    @checked
    async def geo_hash(self, member: Any) -> str | None:
        return (await self._places(member)).geo_hash(member)

    @checked
    async def geo_distance(self, a: Any, b: Any, *, unit: Any = "m") -> float | None:
        return (await self._places(a, b)).geo_distance(a, b, unit=unit)

    async def geo_search(
        self,
        *,
        lon: float | None = None,
        lat: float | None = None,
        member: Any = None,
        radius: float | None = None,
        width: float | None = None,
        height: float | None = None,
        polygon: Iterable[Iterable[float]] | None = None,
        unit: Any = "m",
        limit: int | None = None,
        reverse: bool = False,
        with_payloads: bool = False,
    ) -> list[Any]:
        """The places in a shape and their distances, nearest first, exactly as ZSet finds them."""
        if polygon is not None:  # it is read more than once, which an iterator would not survive
            corners = rows(polygon, "polygon")
            polygon = [tuple(pair) if isinstance(pair, Iterator) else pair for pair in corners]
        query: dict[str, Any] = {"lon": lon, "lat": lat, "member": member, "unit": unit}
        query |= {"limit": limit, "reverse": reverse, "with_payloads": with_payloads}
        query |= {"radius": radius, "width": width, "height": height, "polygon": polygon}
        while True:
            centre = self._empty if member is None else await self._places(member)
            if (hits := await Search(self._store, centre, query).hits()) is not None:
                return hits
