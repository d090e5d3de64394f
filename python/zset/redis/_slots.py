"""Names for the further keys of one object, which a cluster must keep in one slot."""

from itertools import chain, count

from redis.crc import key_slot


def sibling(key: bytes, role: bytes) -> bytes:
    """A name in the slot of `key`, which starts with it, since an ACL may demand its prefix.

    Only a key that is empty, or has braces but no hash tag, needs the search: about 16,000 tries.
    """
    slot, stem = key_slot(key), b"%s:zset:%s" % (key, role)
    numbered = (b"%s:%d" % (stem, number) for number in count())
    names = chain([stem] if _has_tag(key) else [b"%s{%s}" % (stem, key)], numbered)
    return next(name for name in names if key_slot(name) == slot)


def _has_tag(key: bytes) -> bool:
    start = key.find(b"{")
    return start >= 0 and key.find(b"}", start) > start + 1
