"""A naive sorted set with ZSet's calls: the queries, over the writes of store.py."""

import math
import operator
import random

from model import geo as model_geo
from model.store import Store, check_flags
from model.values import fields_of, require

cursors = {}  # what each cursor stands for: a direction, and a place in the order


def within(low, min, high, max, exclude_min=False, exclude_max=False):
    """`low` and `high` are as much of a value as `min` and `max` bound."""
    return (min is None or low > min or (low == min and not exclude_min)) and (
        max is None or high < max or (high == max and not exclude_max)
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
                if entry and entry[0] in self.z.records:
                    yield entry

        return entries(self.z.changes)


class ZSet(Store):
    def items(self, *, reverse=False):
        return Items(self, reverse)

    def carrying(self, rows, with_payloads, member_at=0):
        """The rows, each with its member's payload if that is asked for."""
        if not with_payloads:
            return rows
        require(self.payloads, "NO_PAYLOADS")
        return [(*row, self.get_payload(row[member_at])) for row in rows]

    # Popping

    def pop_end(self, end, with_payloads):
        entries = self.carrying(self.ordered(), with_payloads)
        if not entries:
            raise KeyError("empty")
        score = end((entry[1] for entry in entries), key=self.fields.key)
        tied = [entry for entry in entries if entry[1] == score]
        return self.take([end(tied) if self.ties == "member" else tied[0]])[0]

    def pop_min(self, *, with_payloads=False):
        return self.pop_end(min, with_payloads)

    def pop_max(self, *, with_payloads=False):
        return self.pop_end(max, with_payloads)

    def trim(self, size, *, reverse=False, with_payloads=False):
        return self.take(self.carrying(self.ordered(reverse)[size:], with_payloads))

    # Reads

    def get(self, member):
        record = self.records.get(member)
        return record and record.score

    def get_many(self, members):
        return [self.get(member) for member in members]

    def rows(self, reverse=False, shared=False, dense=False, with_payloads=False):
        require(not (shared and dense), "CLASHING_RANKS")
        ranks, rows = {}, []
        for position, (member, score) in enumerate(self.ordered(reverse)):
            rank = ranks.setdefault(score, len(ranks) if dense else position)
            rows.append((rank if shared or dense else position, member, score))
        return self.carrying(rows, with_payloads, member_at=1)

    def rank(self, member, **options):
        return self.rank_many([member], **options)[0]

    def rank_many(self, members, **options):
        ranks = {row[1]: row[0] for row in self.rows(**options)}
        return [ranks.get(self.member(member)) for member in members]

    def standings(self, limit, *, offset=0, **options):
        return self.rows(**options)[offset:][:limit]

    def around(self, member, each_side, *, reverse=False, **options):
        rows, rank = self.rows(reverse, **options), self.rank(member, reverse=reverse)
        if rank is None:
            return []
        nearest = sorted(range(len(rows)), key=lambda other: abs(other - rank))
        return [rows[i] for i in sorted(nearest[: 2 * each_side + 1])]

    def sample(self, count, *, replace=False, weighted=False, seed=None, with_payloads=False):
        pool = self.carrying(self.ordered(), with_payloads)
        weights = {row: fields_of(row[1])[0] if weighted else 1 for row in pool}
        require(all(0 <= weight < math.inf for weight in weights.values()), "BAD_WEIGHT")
        draw, drawn = random.Random(seed), []
        while len(drawn) < count and (heaviest := max(weights.values(), default=0)):
            drawn += draw.choices(pool, [weights[row] / heaviest for row in pool])
            if not replace:
                weights[drawn[-1]] = 0
        return drawn

    # Pages

    def cursor(self, member, *, reverse=False):
        if self.member(member) not in self.records:
            return None
        cursor = f"cursor-{len(cursors)}"
        cursors[cursor] = reverse, self.place_of(member)
        return cursor

    def split(self, cursor, reverse):
        """The entries ahead of a cursor's gap, and those that follow it."""
        require(cursor in cursors, "BAD_CURSOR")
        direction, place = cursors[cursor]
        require(direction == reverse, "CURSOR_DIRECTION")
        follows = operator.lt if self.descends != reverse else operator.gt
        entries = self.ordered(reverse)
        ahead = sum(not follows(self.place_of(member), place) for member, _ in entries)
        return entries[:ahead], entries[ahead:]

    def page(self, limit, *, after=None, before=None, reverse=False, with_payloads=False):
        require(limit > 0, "EMPTY_PAGE")
        if before is None:
            rest = self.ordered(reverse) if after is None else self.split(after, reverse)[1]
            page, edge = rest[:limit], limit - 1
        else:
            rest = self.split(before, reverse)[0]
            page, edge = rest[-limit:], -limit - 1
        cursor = self.cursor(rest[edge][0], reverse=reverse) if len(rest) > limit else None
        return self.carrying(page, with_payloads), cursor

    # Ranges

    def window(self, entries, reverse=False, offset=0, limit=None, with_payloads=False):
        return self.carrying(
            (entries[::-1] if reverse else entries)[offset:][:limit], with_payloads
        )

    def range_by_score(
        self, min=-math.inf, max=math.inf, *, exclude_min=False, exclude_max=False, **window
    ):
        min, max = self.fields.bound(min), self.fields.bound(max)

        def holds(key):
            return within(key[: len(min)], min, key[: len(max)], max, exclude_min, exclude_max)

        return self.window([e for e in self.ordered() if holds(self.fields.key(e[1]))], **window)

    def range_by_lex(
        self, min=None, max=None, *, prefix=None, exclude_min=False, exclude_max=False, **window
    ):
        require(self.ties == "member", "LEX_ARRIVAL_TIES")
        require(prefix is None or self.members is not int, "WRONG_MEMBER_KIND")
        min, max = (bound if bound is None else self.member(bound) for bound in (min, max))
        require(len({score for _, score in self.ordered()}) <= 1, "LEX_UNEQUAL_SCORES")
        found = [
            (member, score)
            for member, score in self.ordered()
            if within(member, min, member, max, exclude_min, exclude_max)
            and (prefix is None or member.startswith(prefix))
        ]
        return self.window(found, **window)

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

    def sum_by_score(self, *bounds, **options):
        return self.fields.sum([score for _, score in self.range_by_score(*bounds, **options)])

    def sum_by_rank(self, start=0, stop=None, *, reverse=False):
        return self.fields.sum([score for _, score in self.ordered(reverse)[start:stop]])

    # New sets

    def subset(self, members):
        twin = self.empty_twin()
        twin.next_arrival = self.next_arrival
        for member in members:
            if self.member(member) in self.records:
                twin.keep(member, self.records[member])
        return twin

    def copy(self):
        return self.subset(self.records)

    # GEO

    def require_one_field(self):
        require(len(self.fields) == 1, "SEVERAL_FIELDS")

    def geo_add(self, member, *, lon, lat, payload=None, ttl=None, **flags):
        self.require_one_field()
        check_flags(**flags)
        return self.add(member, model_geo.encode(lon, lat), payload=payload, ttl=ttl, **flags)

    def geo_add_many(self, members, lons, lats, **flags):
        self.require_one_field()
        return self.add_many(zip(members, map(model_geo.encode, lons, lats), strict=True), **flags)

    def geo_position(self, member):
        self.require_one_field()
        score = self.get(self.member(member))
        return None if score is None else model_geo.decode(score)

    def geo_hash(self, member):
        position = self.geo_position(member)
        return position and model_geo.standard_hash(position)

    def geo_distance(self, a, b, *, unit="m"):
        scale, here, there = model_geo.metres(unit), self.geo_position(a), self.geo_position(b)
        return here and there and model_geo.distance(here, there) / scale

    def geo_search(
        self, *, lon=None, lat=None, member=None, limit=None, with_payloads=False, **shape
    ):
        self.require_one_field()
        require(lon is None or member is None, "BAD_GEO_QUERY")
        model_geo.search({}, (0, 0), **shape)  # a bad shape raises before a missing centre
        centre = None if lon is None else model_geo.point(lon, lat)
        if member is not None:
            centre = self.geo_position(member)
            require(centre, "NOT_FOUND")
        places = {
            member: model_geo.decode(score)
            for member, score in self.ordered()
            if model_geo.is_place(score)
        }
        return self.carrying(model_geo.search(places, centre, **shape)[:limit], with_payloads)
