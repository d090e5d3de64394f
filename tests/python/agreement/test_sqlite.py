"""The order of several fields, shared and dense ranks, and sums, against SQLite's window functions.

The same seeded writes go to a set and to a table. Floats are eighths, so their sums are exact.
"""

import itertools
import random
import sqlite3
from contextlib import closing

import pytest
from conformance.runner import as_tuple, one_or_tuple
from conformance.vectors import LAYOUTS
from zset import ZSet

# Each field's kind, and whether it descends.
SHAPES = {
    "float": [(float, False)],
    "integer": [(int, True)],
    "race": [(int, True), (float, False)],
    "book": [(float, False), (int, False)],
    "three": [(float, False), (int, True), (float, True)],
    "eight": [(int, True), (float, True), (int, False), (float, False)] * 2,
}


class Table:
    def __init__(self, connection, shape, ties):
        self.execute = connection.execute
        self.shape, self.ties = shape, ties
        self.columns = [f"f{i}" for i in range(len(shape))]
        self.score = ", ".join(self.columns)
        self.execute(f"CREATE TABLE board (member TEXT PRIMARY KEY, arrival, {self.score})")
        self.arrivals = itertools.count()

    def add(self, member, fields):
        marks = ", ".join("?" * len(fields))
        self.execute(
            f"""INSERT INTO board VALUES (?, ?, {marks})
                ON CONFLICT DO UPDATE SET (arrival, {self.score}) = (excluded.arrival, {marks})
                WHERE ({self.score}) != ({marks})""",
            (member, next(self.arrivals), *fields * 3),
        )

    def discard(self, member):
        self.execute("DELETE FROM board WHERE member = ?", (member,))

    def order(self, reverse):
        """The terms of an ORDER BY: the fields', and then the one that breaks ties."""
        tie = ("arrival", False) if self.ties == "arrival" else ("member", self.shape[0][1])
        terms = [*zip(self.columns, (descends for _, descends in self.shape), strict=True), tie]
        return [f"{name} {'DESC' if descends != reverse else 'ASC'}" for name, descends in terms]

    def standings(self, function, reverse):
        order = self.order(reverse)
        window = order if function == "ROW_NUMBER" else order[:-1]
        rows = self.execute(
            f"""SELECT {function}() OVER (ORDER BY {", ".join(window)}) - 1, member, {self.score}
                FROM board ORDER BY {", ".join(order)}"""
        )
        return [(rank, member, one_or_tuple(fields)) for rank, member, *fields in rows]

    def sums(self, window, reverse=False):
        """Each entry's sums over that window, in the set's order."""
        sums = ", ".join(f"SUM({column}) OVER w" for column in self.columns)
        order = ", ".join(self.order(reverse))
        rows = self.execute(f"SELECT {sums} FROM board WINDOW w AS ({window}) ORDER BY {order}")
        return [one_or_tuple(row) for row in rows]


def write(z, table, rng, population):
    """The first field has a few dozen values, and the others so few that whole scores tie."""
    for _ in range(population):
        member = f"player:{rng.randrange(population)}"
        if rng.random() < 0.2:
            z.discard(member)
            table.discard(member)
            continue
        numbers = [rng.randint(-20, 20), *(rng.choice([-1, 0, 0, 0, 3]) for _ in table.shape[1:])]
        kinds = (kind for kind, _ in table.shape)
        # The integers' sums are past what a double holds exactly.
        fields = [
            n / 8 if k is float else n * (2**47 + 1) for n, k in zip(numbers, kinds, strict=True)
        ]
        z.add(member, one_or_tuple(fields))
        table.add(member, fields)


def check_ranks(z, table, reverse):
    for function, flags in (
        ("ROW_NUMBER", {}),
        ("RANK", {"shared": True}),
        ("DENSE_RANK", {"dense": True}),
    ):
        rows = table.standings(function, reverse)
        assert z.standings(len(rows) + 1, reverse=reverse, **flags) == rows
        for offset, (rank, member, _) in enumerate(rows):
            assert z.rank(member, reverse=reverse, **flags) == rank
            assert (
                z.standings(3, offset=offset, reverse=reverse, **flags) == rows[offset : offset + 3]
            )


def check_sums_by_rank(z, table, reverse):
    for width in 1, 7, 300:
        frame = f"ROWS BETWEEN CURRENT ROW AND {width - 1} FOLLOWING"
        sums = table.sums(f"ORDER BY {', '.join(table.order(reverse))} {frame}", reverse)
        assert [z.sum_by_rank(i, i + width, reverse=reverse) for i in range(len(z))] == sums


def check_sums_by_score(z, table):
    """A window's default frame runs up to the last of a row's peers."""
    ahead, behind = ("min", "max") if table.shape[0][1] else ("max", "min")
    for length in range(1, len(table.shape) + 1):
        bounds = [one_or_tuple(as_tuple(score)[:length]) for score in z.values()]
        for end, reverse in (ahead, False), (behind, True):
            sums = table.sums(f"ORDER BY {', '.join(table.order(reverse)[:length])}")
            assert [z.sum_by_score(**{end: bound}) for bound in bounds] == sums
        sums = table.sums(f"PARTITION BY {', '.join(table.columns[:length])}")
        assert [z.sum_by_score(bound, bound) for bound in bounds] == sums


@pytest.mark.parametrize(("layout", "population"), [("listpack", 100), ("default", 1200)])
@pytest.mark.parametrize("ties", ["member", "arrival"])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_against_sqlite(shape, ties, layout, population, request):
    rng = random.Random(request.node.name)
    scores, descending = map(one_or_tuple, zip(*shape, strict=True))
    z = ZSet(scores=scores, descending=descending, ties=ties, **LAYOUTS[layout])
    with closing(sqlite3.connect(":memory:")) as connection:
        table = Table(connection, shape, ties)
        for _ in range(2):  # the first round builds the totals, and the second's writes keep them
            write(z, table, rng, population)
            assert len(z) > population // 3
            for reverse in False, True:
                check_ranks(z, table, reverse)
                check_sums_by_rank(z, table, reverse)
            check_sums_by_score(z, table)
