"""A naive sorted set with ZSet's calls: a dict, and sorted() for every question.

It was written from the interface alone, and shares nothing with the library.
"""

import enum
import itertools
import math
import operator
import random

from model import geo as model_geo
from model.values import as_score, combined, incremented, number, require

Outcome = enum.Enum("Outcome", "UNCHANGED ADDED UPDATED")
AGGREGATES = {"sum": operator.add, "min": min, "max": max, "count": operator.add}

MAX_LISTPACK_ENTRIES = 1024
clock = itertools.count()
cursors = {}  # what each cursor stands for: a direction, and a place in the order


def check_flags(nx=False, xx=False, gt=False, lt=False):
    require(nx + gt + lt <= 1 and not (nx and xx), "CLASHING_FLAGS")


def within(value, min, max, exclude_min=False, exclude_max=False):
    return (min is None or value > min or (value == min and not exclude_min)) and (
        max is None or value < max or (value == max and not exclude_max)
    )


class Items:
    def __init__(self, z, reverse):
        self.z, self.reverse = z, reverse

    def __getitem__(self, ranks):
        return self.z.ordered(self.reverse)[ranks]

    def __delitem__(self, ranks):
        self.z.take(self[ranks])

    def __iter__(self):
        def entries(changes):
            for entry in [*self[:], None]:
                require(self.z.changes == changes, "CHANGED")
                if entry:
                    yield entry

        return entries(self.z.changes)


class ZSet:
    def __init__(
        self,
        *,
        scores=float,
        members=str,
        descending=False,
        ties="member",
        listpack_entries=128,
        listpack_value=64,
    ):
        self.scores, self.members, self.descending, self.ties = scores, members, descending, ties
        self.listpack_entries, self.listpack_value = listpack_entries, listpack_value
        self.score_of, self.arrival_of = {}, {}
        self.changes = 0
        self.clear()

    def empty_twin(self):
        names = ("scores", "members", "descending", "ties", "listpack_entries", "listpack_value")
        return ZSet(**{name: getattr(self, name) for name in names})

    # Order. UTF-8 sorts as code points do, so strings need no encoding to be compared.

    def place_of(self, member):
        """Sorts from the lowest score up, which a descending set then mirrors."""
        if self.ties == "member":
            return self.score_of[member], member
        return self.score_of[member], self.arrival_of[member] * (-1 if self.descending else 1)

    def ordered(self, reverse=False):
        members = sorted(self.score_of, key=self.place_of, reverse=self.descending != reverse)
        return [(member, self.score_of[member]) for member in members]

    def items(self, *, reverse=False):
        return Items(self, reverse)

    def __len__(self):
        return len(self.score_of)

    def __eq__(self, other):
        return self.score_of == other.score_of

    # Writes

    def member(self, member):
        require(isinstance(member, self.members), "WRONG_MEMBER_KIND")
        return member

    def size_of(self, member):
        if self.members is int:
            return 8
        return len(member.encode() if self.members is str else member)

    def put(self, member, score):
        old = self.score_of.get(member)
        if old == score:
            return Outcome.UNCHANGED
        self.score_of[member], self.arrival_of[member] = score, next(clock)
        self.changes += 1
        max_entries = min(self.listpack_entries, MAX_LISTPACK_ENTRIES)
        if len(self) > max_entries or self.size_of(member) > self.listpack_value:
            self.encoding = "skiplist"
        return Outcome.ADDED if old is None else Outcome.UPDATED

    def take(self, entries):
        for member, _ in entries:
            del self.score_of[member]
            self.changes += 1
        return entries

    def allows(self, member, score, nx=False, xx=False, gt=False, lt=False):
        old = self.score_of.get(member)
        if old is None:
            return not xx
        return not (nx or (gt and score <= old) or (lt and score >= old))

    def add(self, member, score, **flags):
        check_flags(**flags)
        score = as_score(self.scores, score)
        allowed = self.allows(self.member(member), score, **flags)
        return self.put(member, score) if allowed else Outcome.UNCHANGED

    def add_many(self, items, **flags):
        check_flags(**flags)
        valid = [(self.member(member), as_score(self.scores, score)) for member, score in items]
        outcomes = [self.add(*entry, **flags) for entry in valid]
        return outcomes.count(Outcome.ADDED), outcomes.count(Outcome.UPDATED)

    def update(self, other):
        self.add_many(other.ordered())

    def incr(self, member, by=1, *, nx=False, xx=False, **comparison):
        check_flags(nx, xx, **comparison)
        as_score(self.scores, by)
        if not self.allows(self.member(member), None, nx, xx):
            return None
        score = incremented(self.scores, self.score_of.get(member, 0), by)
        if not self.allows(member, score, **comparison):
            return None
        self.put(member, score)
        return score

    def discard(self, member):
        return self.member(member) in self.score_of and bool(self.take([(member, None)]))

    __delitem__ = discard

    def clear(self):
        self.take(list(self.score_of.items()))
        self.encoding = "listpack" if self.listpack_entries else "skiplist"

    def pop_end(self, end):
        if not self.score_of:
            raise KeyError("empty")
        score = end(self.score_of.values())
        tied = [member for member in self.score_of if self.score_of[member] == score]
        member = end(tied) if self.ties == "member" else min(tied, key=self.arrival_of.get)
        return self.take([(member, score)])[0]

    def pop_min(self):
        return self.pop_end(min)

    def pop_max(self):
        return self.pop_end(max)

    def trim(self, size, *, reverse=False):
        return self.take(self.ordered(reverse)[size:])

    # Reads

    def get(self, member):
        return self.score_of.get(member)

    def get_many(self, members):
        return [self.get(member) for member in members]

    def rows(self, reverse=False, shared=False):
        first_rank = {}
        return [
            (first_rank.setdefault(score, rank) if shared else rank, member, score)
            for rank, (member, score) in enumerate(self.ordered(reverse))
        ]

    def rank(self, member, **options):
        return {row[1]: row[0] for row in self.rows(**options)}.get(self.member(member))

    def standings(self, limit, *, offset=0, **options):
        return self.rows(**options)[offset:][:limit]

    def around(self, member, each_side, *, reverse=False, shared=False):
        rank = self.rank(member, reverse=reverse)
        if rank is None:
            return []
        rows = self.rows(reverse, shared)
        nearest = sorted(range(len(rows)), key=lambda other: abs(other - rank))
        return [rows[i] for i in sorted(nearest[: 2 * each_side + 1])]

    def page(self, limit, *, after=None, reverse=False):
        require(limit > 0, "EMPTY_PAGE")
        rest = self.ordered(reverse)
        if after is not None:
            require(after in cursors, "BAD_CURSOR")
            direction, place = cursors[after]
            require(direction == reverse, "CURSOR_DIRECTION")
            follows = operator.lt if self.descending != reverse else operator.gt
            rest = [entry for entry in rest if follows(self.place_of(entry[0]), place)]
        if len(rest) <= limit:
            return rest, None
        cursor = f"cursor-{len(cursors)}"
        cursors[cursor] = reverse, self.place_of(rest[limit - 1][0])
        return rest[:limit], cursor

    def sample(self, count, *, replace=False, seed=None):
        draw, entries = random.Random(seed), self.ordered()
        if replace and entries:
            return draw.choices(entries, k=count)
        return draw.sample(entries, min(count, len(entries)))

    # Ranges

    def range_by_score(
        self, min=-math.inf, max=math.inf, *, reverse=False, offset=0, limit=None, **ends
    ):
        bounds = number(min), number(max)
        found = [entry for entry in self.ordered(reverse) if within(entry[1], *bounds, **ends)]
        return found[offset:][:limit]

    def range_by_lex(
        self, min=None, max=None, *, prefix=None, reverse=False, offset=0, limit=None, **ends
    ):
        require(self.ties == "member", "LEX_ARRIVAL_TIES")
        require(prefix is None or self.members is not int, "WRONG_MEMBER_KIND")
        bounds = [bound if bound is None else self.member(bound) for bound in (min, max)]
        require(len(set(self.score_of.values())) <= 1, "LEX_UNEQUAL_SCORES")
        found = [
            (member, score)
            for member, score in self.ordered(reverse)
            if within(member, *bounds, **ends) and (prefix is None or member.startswith(prefix))
        ]
        return found[offset:][:limit]

    def pop_by_score(self, *bounds, **options):
        return self.take(self.range_by_score(*bounds, **options))

    def count_by_score(self, *bounds, **options):
        return len(self.range_by_score(*bounds, **options))

    def remove_by_score(self, *bounds, **options):
        return len(self.pop_by_score(*bounds, **options))

    def count_by_lex(self, **options):
        return len(self.range_by_lex(**options))

    def remove_by_lex(self, **options):
        return len(self.take(self.range_by_lex(**options)))

    # New sets

    def subset(self, members):
        wanted, twin = set(map(self.member, members)), self.empty_twin()
        twin.add_many(entry for entry in self.ordered() if entry[0] in wanted)
        twin.arrival_of = dict(self.arrival_of)
        return twin

    def copy(self):
        return self.subset(self.score_of)

    # GEO

    def geo_add(self, member, *, lon, lat, **flags):
        check_flags(**flags)
        return self.add(member, model_geo.encode(lon, lat), **flags)

    def geo_position(self, member):
        score = self.get(self.member(member))
        return None if score is None else model_geo.decode(score)

    def geo_hash(self, member):
        position = self.geo_position(member)
        return position and model_geo.standard_hash(position)

    def geo_distance(self, a, b, *, unit="m"):
        scale, here, there = model_geo.metres(unit), self.geo_position(a), self.geo_position(b)
        return here and there and model_geo.distance(here, there) / scale

    def geo_search(self, *, lon=None, lat=None, member=None, limit=None, **shape):
        require(lon is None or member is None, "BAD_GEO_QUERY")
        model_geo.search({}, (0, 0), **shape)  # a bad shape raises before a missing centre
        centre = None if lon is None else model_geo.point(lon, lat)
        if member is not None:
            centre = self.geo_position(member)
            require(centre, "NOT_FOUND")
        places = {
            member: model_geo.decode(score)
            for member, score in self.score_of.items()
            if model_geo.is_place(score)
        }
        return model_geo.search(places, centre, **shape)[:limit]


def first_of(sets):
    require(sets, "NO_INPUTS")
    require(len({(z.scores, z.members) for z in sets}) == 1, "MIXED_KINDS")
    return sets[0]


def combine(sets, belongs, weights=None, aggregate="sum"):
    result = first_of(sets).empty_twin()
    kind = result.scores
    require(aggregate in AGGREGATES, "BAD_AGGREGATE")
    weights = [as_score(kind, weight) for weight in weights or [1] * len(sets)]
    for z, weight in zip(sets, weights, strict=True):
        for member, score in z.ordered():
            if belongs(member in other.score_of for other in sets):
                value = weight if aggregate == "count" else combined(kind, score * weight)
                if member in result.score_of:
                    value = combined(kind, AGGREGATES[aggregate](result.get(member), value))
                result.put(member, value)
    return result


def union(sets, **options):
    return combine(sets, any, **options)


def intersection(sets, **options):
    return combine(sets, all, **options)


def difference(sets):
    first = first_of(sets)
    return first.subset(set(first.score_of).difference(*(z.score_of for z in sets[1:])))


def intersection_size(sets, *, limit=None):
    common = set(first_of(sets).score_of).intersection(*(z.score_of for z in sets))
    return len(list(common)[:limit])
