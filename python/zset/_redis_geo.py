"""GEO searches of a set that is in Redis.

GEOSEARCH misses members near the poles and longitude 180, and has no nearest-k search. So the
server only supplies candidates, and a ZSet searches those. They come from GEOSEARCH for a circle
that is clear of those places, and otherwise from the geohash cells that cover the shape.
"""

from __future__ import annotations

import functools
import math
from itertools import chain
from typing import Any, NamedTuple

from . import ZSet
from ._redis_codec import ALL, clamp
from ._redis_key import RANGES
from ._redis_mapping import RedisMapping

_MAX_LAT = 85.05112878
_BITS = 26  # of a hash, for each axis
_CELLS_ACROSS = 8  # at most; more would cover a shape more tightly, with more ranges to read
_MARGIN = 1e-5  # degrees added around a shape, about a metre
_ROUNDING = 1e-9  # degrees, more than two builds' distances can differ by
_SPARE = 256  # members that a search with a limit may fetch, beyond four times that limit

Hits = list[tuple[Any, float]]


class Area(NamedTuple):
    """Degrees. Longitudes may pass ±180, and wrap."""

    west: float
    east: float
    south: float
    north: float

    @classmethod
    def around(cls, lon: float, lat: float, half_width: float, half_height: float) -> Area:
        """Holds a box whose sides are these arcs from its centre, and so the circle inside it."""
        narrowest = math.cos(math.radians(min(abs(lat) + half_height, _MAX_LAT)))
        sine = math.sin(math.radians(min(half_width, 180)) / 2) / narrowest
        spread = math.degrees(2 * math.asin(min(sine, 1)))
        return cls(lon - spread, lon + spread, lat - half_height, lat + half_height)

    @classmethod
    def of_polygon(cls, corners: list[tuple[float, float]]) -> Area:
        lons, lats = ([float(degrees) for degrees in axis] for axis in zip(*corners, strict=True))
        may_wrap = max(lons) - min(lons) >= 180
        west, east = (-180, 180) if may_wrap else (min(lons), max(lons))
        return cls(west, east, min(lats), max(lats))

    def suits_geosearch(self) -> bool:
        """Whether the nine cells that GEOSEARCH reads are sure to cover a circle in this area."""
        return max(-self.west, self.east) < 179 and max(-self.south, self.north) < 70

    def ranges(self) -> list[tuple[float, float]]:
        """The lowest and highest scores of a few runs of cells that cover the area."""
        west, east = (self.west - _MARGIN + 180) / 360, (self.east + _MARGIN + 180) / 360
        south = max((self.south - _MARGIN + _MAX_LAT) / (2 * _MAX_LAT), 0)
        north = min((self.north + _MARGIN + _MAX_LAT) / (2 * _MAX_LAT), math.nextafter(1, 0))
        bits = min(int(math.log2(_CELLS_ACROSS / max(east - west, north - south))), _BITS)
        side, span = 2**bits, 4 ** (_BITS - bits)

        def interleaved(low: float, high: float) -> set[int]:
            indexes = range(math.floor(low * side), math.floor(high * side) + 1)
            return {int(f"{index % side:b}", 4) for index in indexes}

        rows = interleaved(south, north)
        cells = {2 * column + row for column in interleaved(west, east) for row in rows}
        starts = sorted(cell * span for cell in cells if cell - 1 not in cells)
        ends = sorted((cell + 1) * span for cell in cells if cell + 1 not in cells)
        # A place on the east or the north limit hashes past every cell.
        return [*zip(starts, ends, strict=True), (4**_BITS, 4 ** (_BITS + 1))]


@functools.cache
def _degrees_in(unit: Any) -> float:
    """The arc of one unit, measured so that the earth's radius and the units stay ZSet's."""
    meridian: Any = ZSet({"south": 0, "north": 1 << 50})
    arc = meridian.geo_position("north")[1] - meridian.geo_position("south")[1]
    return float(arc / meridian.geo_distance("south", "north", unit=unit))


class Search:
    """One try at `query`, the keywords of ZSet.geo_search. `centre` holds its `member`, if any."""

    def __init__(self, board: RedisMapping[Any], centre: ZSet[Any], query: dict[str, Any]) -> None:
        centre.geo_search(**query)  # refuses what ZSet would
        self._board, self._centre, self._query = board, centre, query
        self._degrees = _degrees_in(query["unit"])
        self._limit = clamp(query["limit"])
        if query["radius"] is not None:
            halves = [float(query["radius"])] * 2
        elif query["width"] is not None:
            halves = [float(query["width"]) / 2, float(query["height"]) / 2]
        else:
            halves = [math.inf] * 2
        self._halves = [min(half * self._degrees, 180) for half in halves]

    def hits(self) -> Hits | None:
        """The answer at one instant, or None if the centre moved meanwhile."""
        wants_nearest = self._query["polygon"] is None and not self._query["reverse"]
        if wants_nearest and (hits := self._by_geosearch()) is not None:
            return hits
        return self._by_cells(4 * self._limit + _SPARE if wants_nearest else ALL)

    def _by_geosearch(self) -> Hits | None:
        """The places in a circle, or None unless GEOSEARCH is sure to have supplied them all."""
        if self._query["radius"] is None or not self._area(180).suits_geosearch():
            return None
        metres = (self._halves[0] + _MARGIN) / _degrees_in("m")
        circle = b"FROMLONLAT", *self._point(), b"BYRADIUS", metres, b"m"
        reply = self._board._key.read("GEOSEARCH", *circle, b"COUNT", self._limit + 1, b"WITHHASH")
        decode = self._board._codec.decode
        places = self._board._local([(decode(member), float(score)) for member, score in reply])
        hits = self._search(places, self._limit + 1)
        if hits is None or len(reply) <= self._limit:
            return hits
        # GEOSEARCH cuts equal distances anywhere, so the one to spare must be clearly farther.
        last_two = [distance * self._degrees for _, distance in hits[self._limit - 1 :]]
        return hits[:-1] if len(last_two) == 2 and last_two[1] - last_two[0] > _ROUNDING else None

    def _by_cells(self, most: int) -> Hits | None:
        """Shrinks the area until it has at most `most` places, then grows it until they suffice."""
        reach = full_reach = max(self._halves)
        while True:
            ranges = self._area(reach).ranges() + [(at, at) for at in self._centre.values()]
            reply = self._board._key.read_script(
                RANGES, b"gather", most, *chain.from_iterable(ranges)
            )
            if isinstance(reply, int):
                reach *= math.sqrt(most / reply) / 2
                most = most if reach > _MARGIN else ALL
                continue
            hits = self._search(self._board._local(self._board._codec.entries(reply)), self._limit)
            if hits is None or reach >= full_reach:
                return hits
            if sum(distance * self._degrees < reach for _, distance in hits) == self._limit:
                return hits
            reach, most = 2 * reach, ALL

    def _search(self, places: ZSet[Any], limit: int) -> Hits | None:
        if any(places.get(member) != score for member, score in self._centre.items()):
            return None
        query: dict[str, Any] = self._query | {"limit": limit}
        return places.geo_search(**query)

    def _point(self) -> tuple[float, float]:
        member = self._query["member"]
        position = member is not None and self._centre.geo_position(member)
        return position or (float(self._query["lon"]), float(self._query["lat"]))

    def _area(self, reach: float) -> Area:
        """Holds the part of the shape that is within `reach` degrees of its centre."""
        if self._query["polygon"] is not None:
            return Area.of_polygon(self._query["polygon"])
        half_width, half_height = self._halves
        return Area.around(*self._point(), min(half_width, reach), min(half_height, reach))
