"""The naive model's rules for scores, and the error that it raises."""

import math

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
