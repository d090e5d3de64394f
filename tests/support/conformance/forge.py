"""The bytes that a `decode` step's recipe describes. The snapshot vectors list its options."""

import struct

from model import snapshot

from conformance.runner import pairs


def sections_of(options):
    if "fields" in options:
        yield snapshot.FIELDS_ID, bytes(options["fields"])
    if "payloads" in options:
        yield snapshot.PAYLOADS_ID, bytes(options["payloads"])
    if "ttl" in options:
        yield snapshot.TTL_ID, struct.pack("<d?", *options["ttl"], "clock" in options)
    if "max_size" in options:
        yield snapshot.MAX_SIZE_ID, struct.pack("<q", *options["max_size"])
    yield from pairs(options.get("sections", []))


def forge(step, listpack_entries):
    def option(name, default=0):
        return step.options.get(name, [default])[0]

    def column(name, index, pack):
        return pack(step.options[name][index]) if name in step.options else b""

    entries, sections = pairs(step.arguments), list(sections_of(step.options))
    codes = [option("scores"), *step.options.get("fields", [])[::2]]
    kinds = [int if code else float for code in codes]
    body = snapshot.pack_sections(sections) if sections else b""
    for index, (member, score) in enumerate(entries):
        member = snapshot.as_bytes(member)
        body += snapshot.pack_score(kinds, score)
        body += column("arrivals", index, struct.Struct("<Q").pack)
        body += column("deadlines", index, struct.Struct("<d").pack)
        body += option("member_size", snapshot.leb128(len(member))) + member
        body += column("tails", index, bytes)
    body += option("slack", b"")
    header = snapshot.HEADER.pack(
        option("magic", snapshot.MAGIC),
        option("version", 2 if sections else 1),
        *map(option, ("scores", "members", "descending", "ties")),
        option("listpack_entries", listpack_entries),
        option("listpack_value", 64),
        option("count", len(entries)),
        option("next_arrival"),
        option("size", snapshot.SMALLEST + len(body)),
    )
    data = bytearray(b"".join(map(snapshot.with_checksum, (header, body))) + option("append", b""))
    for offset in step.options.get("flip", []):
        data[offset] ^= 1
    return bytes(data[: option("cut", None)])
