"""Samples are uniform, in their members and their order, by seeded chi-square tests."""

import itertools
import math
from collections import Counter

import pytest
from conformance.vectors import LAYOUTS
from zset import ZSet

SIGMAS = 4.5  # a fair sampler strays this far once in 150,000 tests

pytestmark = pytest.mark.parametrize("layout", ["listpack", "skiplist"])


def numbered(size, layout):
    return ZSet({i: i % 7 for i in range(size)}, members=int, **LAYOUTS[layout])


def draws(z, count, times, **options):
    for seed in range(times):
        yield tuple(member for member, _ in z.sample(count, seed=seed, **options))


def is_uniform(observations, outcomes, variance=1):
    """Neither too uneven nor too even. `variance` is each count's, over a multinomial's."""
    seen, outcomes = Counter(observations), list(outcomes)
    assert set(seen) <= set(outcomes)
    expected, freedom = seen.total() / len(outcomes), len(outcomes) - 1
    assert expected >= 10
    chi_square = sum((seen[outcome] - expected) ** 2 for outcome in outcomes) / expected / variance
    spread = 2 / (9 * freedom)  # the cube root of a chi-square is close to normal
    return abs((chi_square / freedom) ** (1 / 3) - (1 - spread)) < SIGMAS * math.sqrt(spread)


def test_the_measure_sees_a_bias(layout):
    members = [member for (member,) in draws(numbered(100, layout), 1, 10_000)]
    assert is_uniform(members, range(100))
    assert not is_uniform(members + list(range(10)) * 50, range(100))
    assert not is_uniform(list(range(100)) * 100, range(100))


@pytest.mark.parametrize("count", [1, 10, 250, 490])
def test_each_member_is_as_likely_without_replacement(layout, count):
    samples = list(draws(numbered(500, layout), count, 50_000 // count + 500))
    assert all(len(set(sample)) == count for sample in samples)
    assert is_uniform(itertools.chain(*samples), range(500), variance=(500 - count) / 499)


@pytest.mark.parametrize("count", [1, 10, 2000])
def test_each_member_is_as_likely_with_replacement(layout, count):
    samples = draws(numbered(500, layout), count, 50_000 // count, replace=True)
    assert is_uniform(itertools.chain(*samples), range(500))


@pytest.mark.parametrize(("size", "count"), [(5, 5), (6, 3), (30, 2)])
def test_each_order_is_as_likely_without_replacement(layout, size, count):
    samples = draws(numbered(size, layout), count, 20_000)
    assert is_uniform(samples, itertools.permutations(range(size), count))


def test_draws_with_replacement_are_independent(layout):
    samples = draws(numbered(6, layout), 3, 20_000, replace=True)
    assert is_uniform(samples, itertools.product(range(6), repeat=3))


@pytest.mark.parametrize("position", [0, 75, -1])
def test_each_position_of_a_large_draw_is_uniform(layout, position):
    samples = draws(numbered(200, layout), 150, 3000)
    assert is_uniform((sample[position] for sample in samples), range(200))


def test_removals_leave_no_bias(layout):
    z = numbered(3000, layout)
    kept = [member for member in range(3000) if member < 100 or member % 29 == 0]
    for member in set(z) - set(kept):
        del z[member]
    assert is_uniform(itertools.chain(*draws(z, 100, 300, replace=True)), kept)


def test_a_seed_and_the_contents_decide_the_draw(layout):
    z = numbered(300, layout)
    twin = ZSet(reversed(z.items()), members=int)
    assert z.sample(50, seed=7) == twin.sample(50, seed=7) != z.sample(50, seed=8)
    assert z.sample(50) != z.sample(50)
