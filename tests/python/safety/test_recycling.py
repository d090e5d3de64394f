"""The extension reuses the objects of entries that a program has let go of, and no others."""

import random
import sys

import pytest
from zset import ZSet

READS = {
    "slice": lambda z, rank: z.items()[rank : rank + 5][0],
    "index": lambda z, rank: z.items()[rank],
    "loop": lambda z, rank: next(entry for i, entry in enumerate(z.items()) if i == rank),
}
ROWS = [
    [(f"player {n:02}", n + 0.5) for n in range(40)],
    [(f"игро{n % 10}" if n % 2 else f"other  {n:02}", 1000 + n) for n in range(10)],
    [(b"player %02d" % n, (n, 0.5)) for n in range(40)],
    [(1000 + n, n + 0.5) for n in range(40)],
    [("x" * 10 * n, n + 0.5) for n in range(40)],
]


def set_of(rows):
    member, score = rows[0]
    kinds = tuple(map(type, score)) if isinstance(score, tuple) else type(score)
    return ZSet(rows, members=type(member), scores=kinds)


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_whatever_a_program_keeps_never_changes(read):
    rng, sets, kept = random.Random(1), [(set_of(rows), rows) for rows in ROWS], []
    for _ in range(4000):
        z, rows = sets[rng.choice([0, 0, 0, 0, 1, 1, 2, 3, 4])]
        rank = rng.randrange(len(rows))
        entry, expected = read(z, rank), rows[rank]
        assert repr(entry) == repr(expected)
        if rng.random() < 0.2:
            assert hash(entry) == hash(expected)
        if rng.random() < 0.2:
            part = rng.choice([0, 1, slice(None)])
            kept.append((entry[part], expected[part]))
    assert all(found == expected for found, expected in kept)


def test_a_member_that_was_interned_keeps_its_text():
    z = set_of(ROWS[0])
    for _ in range(9):
        for rank, (member, _) in enumerate(ROWS[0]):
            assert sys.intern(z.items()[rank][0] + "") == member
    assert all(sys.intern("".join(member)) == member for member, _ in ROWS[0])


def test_a_long_member_is_not_kept():
    entry, fresh = ZSet({"x" * 10**6: 1}).pop_min(), tuple(range(2))
    assert sys.getrefcount(entry) == sys.getrefcount(fresh)
