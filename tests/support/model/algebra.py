"""The naive model's unions, intersections and differences."""

import math

from model.values import as_score, combined, require

AGGREGATES = ("sum", "min", "max", "count")


def first_of(sets):
    require(sets, "NO_INPUTS")
    require(len({(z.fields.kinds, z.fields.signs, z.members) for z in sets}) == 1, "MIXED_KINDS")
    return sets[0]


def empty_result(sets):
    first = first_of(sets)
    payloads = {z.payloads for z in sets if z.payloads}
    clocks = {z.clock for z in sets if z.ttl}
    require(len(payloads) <= 1, "MIXED_PAYLOADS")
    require(len(clocks) <= 1, "MIXED_CLOCKS")
    expiry = {"ttl": first.ttl or math.inf, "clock": clocks.pop()} if clocks else {}
    return first.empty_twin(max_size=None, payloads=next(iter(payloads), None), **expiry)


def combine(sets, belongs, pick_deadline, weights=None, aggregate="sum"):
    result = empty_result(sets)
    fields = result.fields
    require(aggregate in AGGREGATES, "BAD_AGGREGATE")
    require(aggregate != "count" or len(fields) == 1, "SEVERAL_FIELDS")
    weights = [fields.each(as_score, [w] * len(fields)) for w in weights or [1] * len(sets)]

    def weighed(score, weight):
        if aggregate == "count":
            return weight
        return fields.each(lambda kind, a, b: combined(kind, a * b), score, weight)

    def merged(old, new):
        if aggregate in ("min", "max"):
            return (min if aggregate == "min" else max)(old, new, key=fields.key)
        return fields.sum([old, new])

    for z, weight in zip(sets, weights, strict=True):
        for member, score in z.ordered():
            if belongs(member in other.records for other in sets):
                value, old = weighed(score, weight), result.records.get(member)
                result.put(member, merged(old.score, value) if old else value)
    for member in list(result.records):
        sources = [z.records[member] for z in sets if member in z.records]
        result.amend(
            member,
            payload=next((r.payload for r in sources if r.payload is not None), None),
            deadline=pick_deadline(r.deadline for r in sources),
        )
    return result


def union(sets, **options):
    return combine(sets, any, max, **options)


def intersection(sets, **options):
    return combine(sets, all, min, **options)


def difference(sets):
    first = first_of(sets)
    return first.subset(set(first.records).difference(*(z.records for z in sets[1:])))


def intersection_size(sets, *, limit=None):
    common = set(first_of(sets).records).intersection(*(z.records for z in sets))
    return len(list(common)[:limit])
