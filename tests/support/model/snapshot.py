"""Snapshots for the naive model, from docs/snapshots.md: a writer that can forge, and a reader."""

import io
import math
import struct
from itertools import pairwise

from conformance.runner import pairs
from xxhash import xxh64_intdigest

from model import sets as model
from model.values import require

MAGIC = b"\x89ZSET\r\n\x1a"
HEADER = struct.Struct("<8sIBBBBIIQQQ")
CHECKSUM_SIZE = 8
SMALLEST = HEADER.size + 2 * CHECKSUM_SIZE


def with_checksum(data):
    return data + xxh64_intdigest(data).to_bytes(CHECKSUM_SIZE, "little")


def without_checksum(data):
    require(with_checksum(data[:-CHECKSUM_SIZE]) == data, "SNAPSHOT_DAMAGED")
    return data[:-CHECKSUM_SIZE]


def leb128(value):
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + leb128(value // 128)


def forge(step, listpack_entries):
    """The bytes that a `decode` step's recipe describes; snapshots.vec lists its options."""

    def option(name, default=0):
        return step.options.get(name, [default])[0]

    entries = pairs(step.arguments)
    arrivals = step.options.get("arrivals", [])
    body = b""
    for index, (member, score) in enumerate(entries):
        member = member if isinstance(member, bytes) else (member + 2**63).to_bytes(8, "big")
        body += struct.pack("<q" if option("scores") else "<d", score)
        body += struct.pack("<Q", arrivals[index]) if arrivals else b""
        body += option("member_size", leb128(len(member))) + member
    body += option("slack", b"")
    header = HEADER.pack(
        option("magic", MAGIC),
        option("version", 1),
        *map(option, ("scores", "members", "descending", "ties")),
        option("listpack_entries", listpack_entries),
        option("listpack_value", 64),
        option("count", len(entries)),
        option("next_arrival"),
        option("size", SMALLEST + len(body)),
    )
    data = bytearray(with_checksum(header) + with_checksum(body) + option("append", b""))
    for offset in step.options.get("flip", []):
        data[offset] ^= 1
    return bytes(data[: option("cut", None)])


def require_valid(condition):
    require(condition, "SNAPSHOT_DAMAGED")


def read_entry(stream, z):
    def take(size):
        data = stream.read(size)
        require_valid(len(data) == size)
        return data

    (score,) = struct.unpack("<q" if z.scores is int else "<d", take(8))
    require_valid(not math.isnan(score) and repr(score) != "-0.0")
    arrival = int.from_bytes(take(8), "little") if z.ties == "arrival" else None
    digits = take(1)
    while digits[-1] >= 128:
        digits += take(1)
    size = sum(digit % 128 * 128**place for place, digit in enumerate(digits))
    require_valid(digits == leb128(size) and (size == 8 or z.members is not int))
    member = take(size)
    if z.members is int:
        return int.from_bytes(member, "big") - 2**63, score, arrival
    return member.decode() if z.members is str else member, score, arrival


def read(data):
    require(MAGIC.startswith(data[: len(MAGIC)]), "NOT_A_SNAPSHOT")
    header_size = HEADER.size + CHECKSUM_SIZE
    require(len(data) >= header_size, "SNAPSHOT_TRUNCATED")
    _, version, scores, members, descending, ties, entries, value, count, next_arrival, size = (
        HEADER.unpack(without_checksum(data[:header_size]))
    )
    require(version <= 1, "SNAPSHOT_TOO_NEW")
    require_valid(version == 1 and max(scores, descending, ties) <= 1 and members <= 2)
    require_valid(max(entries, value) < 2**31 and next_arrival <= ties * 2**62 and size >= SMALLEST)
    require(len(data) >= size, "SNAPSHOT_TRUNCATED")
    require_valid(len(data) == size)
    z = model.ZSet(
        scores=(float, int)[scores],
        members=(str, bytes, int)[members],
        descending=bool(descending),
        ties=("member", "arrival")[ties],
        listpack_entries=entries,
        listpack_value=value,
    )
    stream = io.BytesIO(without_checksum(data[header_size:]))
    for _ in range(count):
        member, score, arrival = read_entry(stream, z)
        require_valid(z.add(member, score) is model.Outcome.ADDED)
        if ties:
            require_valid(arrival < next_arrival)
            z.arrival_of[member] = arrival - next_arrival  # before anything on the model's clock
    require_valid(
        not stream.read() and all(a < b for a, b in pairwise(map(z.place_of, z.score_of)))
    )
    return z
