"""The naive model's rules for scores, and the error that it raises."""

import math
import operator

EXACT = 2**53


class ModelError(Exception):
    """Its argument is a cause from tests/vectors/errors.txt."""


def require(condition, cause):
    if not condition:
        raise ModelError(cause)


def number(value):
    require(not math.isnan(value), "NAN")
    return value


def is_whole(value):
    return math.isfinite(value) and value == int(value)


def as_score(kind, value):
    """The value as a set of that kind stores it."""
    number(value)
    if kind is int:
        require(is_whole(value), "NOT_WHOLE")
        require(-(2**63) <= value < 2**63, "OVERFLOW")
        return int(value)
    require(isinstance(value, float) or abs(value) <= EXACT, "INEXACT")
    return value + 0.0  # which also turns -0 into 0


def incremented(kind, score, by):
    counts = isinstance(by, int) and by != 0 and is_whole(score) and abs(score) <= EXACT
    if kind is float and counts:
        return as_score(kind, int(score) + by)
    return as_score(kind, score + as_score(kind, by))


def combined(kind, value):
    """A step of the algebra, where 0 * inf and inf - inf count as 0."""
    return as_score(kind, 0 if math.isnan(value) else value)


def total(kind, values):
    return combined(kind, sum(values))


def fields_of(value):
    return tuple(value) if isinstance(value, tuple | list) else (value,)


class Fields:
    """The kinds and directions of a score's fields. A score of one field is a bare number."""

    def __init__(self, scores, descending):
        self.kinds = fields_of(scores)
        self.directions = descending if isinstance(descending, tuple) else (descending,) * len(self)
        self.signs = tuple(1 if way == self.directions[0] else -1 for way in self.directions)

    def __len__(self):
        return len(self.kinds)

    def each(self, function, *scores):
        """The score of `function(kind, field, ...)` for each field."""
        fields = tuple(map(function, self.kinds, *map(fields_of, scores)))
        return fields if len(self) > 1 else fields[0]

    def key(self, score):
        """What a score, or a bound of its first fields, compares as."""
        return tuple(map(operator.mul, self.signs, score)) if type(score) is tuple else (score,)

    def score(self, value):
        require(len(fields_of(value)) == len(self), "WRONG_FIELD_COUNT")
        return self.each(as_score, value)

    def increment(self, by):
        """It keeps its ints, which `incremented` tells from floats."""
        by = by if isinstance(by, tuple | list) else (by, *[0] * (len(self) - 1))
        self.score(by)
        return by

    def bound(self, value):
        require(len(fields_of(value)) <= len(self), "WRONG_FIELD_COUNT")
        return self.key(tuple(map(number, fields_of(value))))

    def sum(self, scores):
        columns = [[fields_of(score)[i] for score in scores] for i in range(len(self))]
        return self.each(total, columns)
