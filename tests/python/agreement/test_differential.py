"""Seeded random commands on a real Redis and on ZSet, over every sorted-set and GEO command.

$REDIS_SERVER picks the server. What an older one lacks shows as a skipped test that says so.
"""

import itertools
import math
import random
from collections import Counter
from contextlib import closing

import pytest
import zset
from conformance.random_steps import NAMES, THEMES, RandomSteps
from conformance.redis_oracle import ERROR, RedisOracle, Unsupported
from conformance.runner import ALGEBRA, Runner
from conformance.vectors import matches

OLDEST_SERVER = (7, 0)
COUNT_AGGREGATE_SINCE = (8, 8)

# Left to test_model.py: these calls, and of the next ones a shared rank, a prefix, a polygon and
# the nearest with no shape.
NOT_COMPARED = {"standings", "around", "page", "walk", "equal", "update", "clear", "copy"}
NOT_COMPARED |= {"reload", "encoding"}
PARTLY_IN_REDIS = {"rank", "range_by_lex", "count_by_lex", "remove_by_lex", "geo_search"}


@pytest.fixture
def oracle(redis_socket):
    with closing(RedisOracle(redis_socket, random.Random(1).choice)) as oracle:
        assert version(oracle) >= OLDEST_SERVER
        yield oracle
        oracle.forget_keys()


def version(oracle):
    _, _, rest = oracle.ask("INFO", "server").partition(b"redis_version:")
    return tuple(map(int, rest.split(b".")[:2]))


def counts(step):
    return step.options.get("aggregate") == [b"count"]


def adds_exactly(score):
    return abs(score) < 2**30 and float(score * 2**16).is_integer()


def differs_on_purpose(step, sets):
    """Whether docs/commands.md lists a difference that the step may meet."""
    name, *values = step.arguments
    z, weights = sets[name.decode()], step.options.get("weights", [])
    match step.call:
        case "union" | "intersection":
            scores = [score for name in step.arguments for score in sets[name.decode()].values()]
            is_sum = step.options.get("aggregate", [b"sum"]) == [b"sum"]
            if is_sum and len(step.arguments) > 2 and not all(map(adds_exactly, scores + weights)):
                return True
            numbers = set(map(abs, scores + weights))
            return step.call == "intersection" and {0, math.inf} <= numbers and bool(weights)
        case "intersection_size" | "geo_search":
            return step.options.get("limit") == [0] or ("member" in step.options and not z)
        case "incr" if isinstance(values[1], int):
            return abs(z.get(values[0], 0)) + abs(values[1]) >= 2**53
    return any(isinstance(value, int) and abs(value) > 2**53 for value in values)


def unsigned_zeros(answer):
    return [value + 0.0 if isinstance(value, float) else value for value in answer]


def drive(oracle, seed, theme, population, length, wanted):
    """Returns how often each call was compared."""
    runner, compared = Runner(zset.ZSet, zset), Counter()
    steps = RandomSteps(seed, runner, theme, population, members="bytes")
    for index, name in enumerate(NAMES):
        descending = seed % len(NAMES) == index
        runner.perform(steps.new(name, descending))
        oracle.store(name, [], descending)

    for step in filter(wanted, itertools.islice(steps, length)):
        if step.call in NOT_COMPARED or differs_on_purpose(step, runner.sets):
            continue
        try:
            theirs = oracle.perform(step)
        except Unsupported:
            assert step.call in PARTLY_IN_REDIS, step
            continue
        try:
            ours = runner.perform(step)
        except (ValueError, KeyError):
            ours = ERROR
        assert matches(ours, unsigned_zeros(theirs)), f"seed {seed}: {step}\n{ours}\n{theirs}"
        name = step.into or step.arguments[0].decode()
        assert dict(runner.sets[name]) == oracle.scan(name), f"seed {seed}: after {step}"
        compared[step.call] += 1
    return compared


def test_every_command(oracle):
    compared = Counter()
    for seed, population in enumerate([12, 12, 60, 60, 400, 400]):
        for theme, length in (("scores", 2000), ("lex", 400), ("geo", 600)):
            compared += drive(oracle, seed, theme, population, length, lambda s: not counts(s))

    calls = set().union(*THEMES.values(), ALGEBRA) - NOT_COMPARED - {"algebra"}
    assert all(compared[call] >= 30 for call in calls), compared
    for group in ("sortedset", "geo"):
        commands = oracle.ask("COMMAND", "LIST", "FILTERBY", "ACLCAT", group)
        unsent = {command.decode().upper() for command in commands} - oracle.commands_sent
        assert commands
        assert unsent <= {"SORT", "SORT_RO"}  # which take any collection


def test_the_count_aggregate(oracle):
    if version(oracle) < COUNT_AGGREGATE_SINCE:
        pytest.skip("AGGREGATE COUNT needs Redis {}.{}".format(*COUNT_AGGREGATE_SINCE))

    def wanted(step):
        return counts(step) or step.call in ("add_many", "remove_range")

    compared = drive(oracle, 0, "scores", 60, 10_000, wanted)
    assert min(compared["union"], compared["intersection"]) >= 20
