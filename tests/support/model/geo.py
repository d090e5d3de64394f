"""The naive model's GEO: Redis's geohashes, and searches that look at every member."""

import math
from itertools import pairwise

from model.values import require

LON_LIMIT, LAT_LIMIT = 180, 85.05112878
CELLS = 2**26
EARTH_RADIUS = 6372797.560856
METRES = {"m": 1, "km": 1000, "mi": 1609.34, "ft": 0.3048}
BASE32 = "0123456789bcdefghjkmnpqrstuvwxyz"


def point(lon, lat):
    require(abs(lon) <= LON_LIMIT and abs(lat) <= LAT_LIMIT, "BAD_COORDINATES")
    return lon, lat


def metres(unit):
    require(unit.lower() in METRES, "BAD_UNIT")
    return METRES[unit.lower()]


def interleave(lon, lat, lat_limit):
    """Each axis takes 27 bits, the highest of them only at its upper limit."""
    x = int((lon + LON_LIMIT) / (2 * LON_LIMIT) * CELLS)
    y = int((lat + lat_limit) / (2 * lat_limit) * CELLS)
    return int("".join(map("".join, zip(f"{x:027b}", f"{y:027b}", strict=True))), 2)


def encode(lon, lat):
    return float(interleave(*point(lon, lat), LAT_LIMIT))


def is_place(score):
    return 0 <= score < 2**54


def decode(score):
    def middle(cell, limit):
        low, high = (-limit + edge / CELLS * (2 * limit) for edge in (cell, cell + 1))
        return min((low + high) / 2, float(limit))

    require(is_place(score), "NOT_A_PLACE")
    bits = f"{int(score):054b}"
    return middle(int(bits[::2], 2), LON_LIMIT), middle(int(bits[1::2], 2), LAT_LIMIT)


def standard_hash(position):
    bits = f"{interleave(*position, 90):054b}"[2:]
    return "".join(BASE32[int(bits[i : i + 5], 2)] for i in range(0, 50, 5)) + "0"


def distance(a, b):
    lon_a, lat_a, lon_b, lat_b = map(math.radians, (*a, *b))
    north, east = math.sin((lat_b - lat_a) / 2), math.sin((lon_b - lon_a) / 2)
    haversine = north * north + math.cos(lat_a) * math.cos(lat_b) * east * east
    return 2 * EARTH_RADIUS * math.asin(min(1, math.sqrt(haversine)))


def in_box(centre, width, height, position):
    return (
        distance(position, (position[0], centre[1])) <= height / 2
        and distance(position, (centre[0], position[1])) <= width / 2
    )


def unwrap(corners):
    """The outline on a plane, where an edge that crosses longitude 180 runs on past it."""
    outline, turns = [], 0
    for (lon, lat), (next_lon, _) in pairwise([*corners, corners[0]]):
        outline.append((lon + 360 * turns, lat))
        if 180 < abs(next_lon - lon) < 360:
            turns += 1 if next_lon < lon else -1
    return corners if turns else outline


def in_polygon(outline, position):
    def holds(x, y):
        edges = pairwise([*outline, outline[0]])
        return 1 & sum(
            (y1 > y) != (y2 > y) and x < x1 + (y - y1) / (y2 - y1) * (x2 - x1)
            for (x1, y1), (x2, y2) in edges
        )

    return any(holds(position[0] + turn, position[1]) for turn in (0, -360, 360))


def search(
    places, centre, *, radius=None, width=None, height=None, polygon=None, unit="m", reverse=False
):
    """Those of `places`, a dict of positions, that are in the shape, with their distances."""
    scale = metres(unit)
    require(all(size is None or size >= 0 for size in (radius, width, height)), "BAD_DISTANCE")
    if polygon is not None:
        polygon = [tuple(corner) for corner in polygon]
        while len(polygon) > 1 and polygon[-1] == polygon[0]:
            polygon.pop()
        require(len(polygon) >= 3, "BAD_POLYGON")
        outline = unwrap([point(*corner) for corner in polygon])
        centre = centre or [sum(axis) / len(outline) for axis in zip(*outline, strict=True)]
    require(centre, "BAD_GEO_QUERY")

    def is_inside(position):
        if radius is not None:
            return distance(centre, position) <= radius * scale
        if width is not None:
            return in_box(centre, width * scale, height * scale, position)
        return polygon is None or in_polygon(outline, position)

    hits = [(distance(centre, at), member) for member, at in places.items() if is_inside(at)]
    return [(member, away / scale) for away, member in sorted(hits, reverse=reverse)]
