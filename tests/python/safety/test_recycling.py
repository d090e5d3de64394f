"""The extension reuses the objects of entries that a program has let go of, and no others."""

import random
import sys

from zset import ZSet


def in_a_loop(z, rank):
    return next(entry for i, entry in enumerate(z.items()) if i == rank)


# Each reads the row at a rank, which has those parts of (rank, member, score, payload).
READS = [
    (lambda z, rank: z.items()[rank : rank + 5][0], slice(1, 3)),
    (in_a_loop, slice(1, 3)),
    (lambda z, rank: z.standings(5, offset=rank)[0], slice(0, 3)),
    (lambda z, rank: z.range_by_score(offset=rank, limit=1, with_payloads=True)[0], slice(1, 4)),
    (lambda z, rank: z.standings(3, offset=rank, with_payloads=True)[0], slice(0, 4)),
]
ROWS = [
    [(f"player {n:02}", n + 0.5) for n in range(40)],
    [(f"игро{n % 10}" if n % 2 else f"other  {n:02}", 1000 + n) for n in range(10)],
    [(b"player %02d" % n, (n, 0.5)) for n in range(40)],
    [(1000 + n, n + 0.5) for n in range(40)],
    [("x" * 10 * n, n + 0.5) for n in range(40)],
]


def with_payloads(rows):
    return [(*row, f"payload {n:02}" if n % 3 else None) for n, row in enumerate(rows)]


def set_of(rows):
    member, score = rows[0]
    kinds = tuple(map(type, score)) if isinstance(score, tuple) else type(score)
    return ZSet(with_payloads(rows), members=type(member), scores=kinds, payloads=str)


def test_whatever_a_program_keeps_never_changes():
    rng, kept = random.Random(1), []
    sets = [(set_of(rows), with_payloads(rows)) for rows in ROWS]
    for _ in range(150):
        (z, rows), (read, parts) = rng.choice(sets), rng.choice(READS)
        for rank in rng.choices(range(len(rows)), k=50):
            found, expected = read(z, rank), (rank, *rows[rank])[parts]
            assert repr(found) == repr(expected)
            assert rng.random() < 0.8 or hash(found) == hash(expected)
            while isinstance(found, tuple) and rng.random() < 0.7:
                part = rng.randrange(len(found))
                found, expected = found[part], expected[part]
            if rng.random() < 0.2:
                kept.append((found, expected))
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
