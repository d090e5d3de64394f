"""The naive model's snapshot writer and reader, from docs/snapshots.md."""

import io
import math
import struct
from itertools import pairwise

from xxhash import xxh64_intdigest

from model.sets import ZSet
from model.store import Record
from model.values import fields_of, require

MAGIC = b"\x89ZSET\r\n\x1a"
HEADER = struct.Struct("<8sIBBBBIIQQQ")
CHECKSUM_SIZE = 8
SMALLEST = HEADER.size + 2 * CHECKSUM_SIZE

# Each option's values, as a snapshot numbers them.
SCORES, MEMBERS = (float, int), (str, bytes, int)
TIES, PAYLOADS = ("member", "arrival"), (None, str, bytes)
FIELDS_ID, PAYLOADS_ID, TTL_ID, MAX_SIZE_ID = 1, 3, 5, 7


def with_checksum(data):
    return data + xxh64_intdigest(data).to_bytes(CHECKSUM_SIZE, "little")


def leb128(value):
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + leb128(value // 128)


# Writing


def as_bytes(value):
    if isinstance(value, int):
        return (value + 2**63).to_bytes(8, "big")
    return value.encode() if isinstance(value, str) else value


def pack_score(kinds, score):
    return struct.pack("<" + "".join("q" if k is int else "d" for k in kinds), *fields_of(score))


def pack_payload(payload):
    return leb128(0) if payload is None else leb128(len(as_bytes(payload)) + 1) + as_bytes(payload)


def pack_sections(sections):
    return b"".join(struct.pack("<II", id, len(data)) + data for id, data in sections) + bytes(4)


def sections_of(z):
    if len(z.fields) > 1:
        later = list(zip(map(SCORES.index, z.fields.kinds), z.fields.directions, strict=True))[1:]
        yield FIELDS_ID, b"".join(map(bytes, later))
    if z.payloads:
        yield PAYLOADS_ID, bytes([PAYLOADS.index(z.payloads)])
    if z.ttl:
        yield TTL_ID, struct.pack("<d?", z.ttl, z.clock is not None)
    if z.max_size:
        yield MAX_SIZE_ID, struct.pack("<Q", z.max_size)


def pack_entry(z, member):
    record, name = z.records[member], as_bytes(member)
    parts = [
        pack_score(z.fields.kinds, record.score),
        struct.pack("<Q", record.arrival) if z.ties == "arrival" else b"",
        struct.pack("<d", record.deadline) if z.ttl else b"",
        leb128(len(name)) + name,
        pack_payload(record.payload) if z.payloads else b"",
    ]
    return b"".join(parts)


def header_options(z):
    """As the header numbers them."""
    kinds = SCORES.index(z.fields.kinds[0]), MEMBERS.index(z.members)
    return *kinds, int(z.descends), TIES.index(z.ties), z.listpack_entries, z.listpack_value


def write(z):
    sections = list(sections_of(z))
    body = pack_sections(sections) if sections else b""
    body += b"".join(pack_entry(z, member) for member in sorted(z.records, key=z.place_of))
    counts = len(z), z.next_arrival if z.ties == "arrival" else 0, SMALLEST + len(body)
    header = HEADER.pack(MAGIC, 2 if sections else 1, *header_options(z), *counts)
    return with_checksum(header) + with_checksum(body)


# Reading


def require_valid(condition):
    require(condition, "SNAPSHOT_DAMAGED")


def without_checksum(data):
    require_valid(with_checksum(data[:-CHECKSUM_SIZE]) == data)
    return data[:-CHECKSUM_SIZE]


class Body(io.BytesIO):
    def take(self, size):
        data = self.read(size)
        require_valid(len(data) == size)
        return data

    def number(self, code):
        return struct.unpack(f"<{code}", self.take(struct.calcsize(f"<{code}")))[0]

    def size(self):
        digits = self.take(1)
        while digits[-1] >= 128:
            digits += self.take(1)
        size = sum(digit % 128 * 128**place for place, digit in enumerate(digits))
        require_valid(digits == leb128(size) and len(digits) <= 5)
        return size

    def value(self, kind, size):
        data = self.take(size)
        if kind is int:
            require_valid(size == 8)
            return int.from_bytes(data, "big") - 2**63
        return data.decode() if kind is str else data


def read_section(id, data, options, clock):
    """The options that a section adds, or changes."""
    if id == FIELDS_ID:
        require_valid(len(data) in range(2, 15, 2) and max(data) <= 1)
        return {
            "scores": (options["scores"], *(SCORES[kind] for kind in data[::2])),
            "descending": (options["descending"], *map(bool, data[1::2])),
        }
    if id == PAYLOADS_ID:
        require_valid(data in (b"\1", b"\2"))
        return {"payloads": PAYLOADS[data[0]]}
    if id == TTL_ID:
        require_valid(len(data) == 9)
        ttl, own_clock = struct.unpack("<dB", data)
        require_valid(ttl > 0 and own_clock <= 1)
        assert clock or not own_clock, "the snapshot needs a clock"
        return {"ttl": ttl, "clock": clock}
    if id == MAX_SIZE_ID:
        max_size = int.from_bytes(data, "little")
        require_valid(len(data) == 8 and 0 < max_size < 2**63)
        return {"max_size": max_size}
    require(id % 2 == 0, "SNAPSHOT_TOO_NEW")
    return {}


def read_sections(body, options, clock):
    last = 0
    while id := body.number("I"):
        require_valid(id > last)
        options = options | read_section(id, body.take(body.number("I")), options, clock)
        last = id
    return options


def read_entry(body, z):
    def field(kind):
        value = body.number("q" if kind is int else "d")
        require_valid(not math.isnan(value) and repr(value) != "-0.0")
        return value

    score, arrival, deadline, payload = z.fields.each(field), 0, math.inf, None
    if z.ties == "arrival":
        arrival = body.number("Q")
        require_valid(arrival < z.next_arrival)
    if z.ttl:
        deadline = body.number("d")
        require_valid(deadline > -math.inf)
    member = body.value(z.members, body.size())
    if z.payloads and (size := body.size()):
        payload = body.value(z.payloads, size - 1)
    return member, Record(score, arrival, payload, deadline)


def read(data, clock=None):
    require(MAGIC.startswith(data[: len(MAGIC)]), "NOT_A_SNAPSHOT")
    header_size = HEADER.size + CHECKSUM_SIZE
    require(len(data) >= header_size, "SNAPSHOT_TRUNCATED")
    _, version, scores, members, descending, ties, entries, value, count, next_arrival, size = (
        HEADER.unpack(without_checksum(data[:header_size]))
    )
    require(version <= 2, "SNAPSHOT_TOO_NEW")
    require_valid(version >= 1 and max(scores, descending, ties) <= 1 and members <= 2)
    require_valid(max(entries, value) < 2**31 and next_arrival <= ties * 2**62 and size >= SMALLEST)
    require(len(data) >= size, "SNAPSHOT_TRUNCATED")
    require_valid(len(data) == size)
    options = {
        "scores": SCORES[scores],
        "members": MEMBERS[members],
        "descending": bool(descending),
        "ties": TIES[ties],
        "listpack_entries": entries,
        "listpack_value": value,
    }
    body = Body(without_checksum(data[header_size:]))
    z = ZSet(**read_sections(body, options, clock) if version == 2 else options)
    z.next_arrival = next_arrival
    rows = [read_entry(body, z) for _ in range(count)]
    require_valid(not body.read() and len(dict(rows)) == count <= (z.max_size or count))
    require_valid(all(z.place(*a) < z.place(*b) for a, b in pairwise(rows)))
    for row in rows:
        z.keep(*row)
    return z
