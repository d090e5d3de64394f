"""However its items arrive, a new set is what adding them one by one would make."""

import random
import tracemalloc

import pytest
from calls import Plain
from model import sets as model
from zset import ZSet

ORDERS = [{}, {"descending": True}, {"ties": "arrival"}, {"ties": "arrival", "scores": int}]


def entries_with_repeats(members, count):
    rng, arguments = random.Random(count), Plain(members)
    return [(arguments.member(rng.randrange(count)), rng.randrange(50)) for _ in range(count)]


def added_singly(entries, **options):
    z = model.ZSet(**options)
    for member, score in entries:
        z.add(member, score)
    return z.ordered()


@pytest.mark.parametrize("order", ORDERS, ids=str)
@pytest.mark.parametrize("members", [str, bytes, int])
@pytest.mark.parametrize("count", [0, 9, 3000])
def test_any_source_makes_the_same_set(count, members, order):
    entries, options = entries_with_repeats(members, count), {"members": members, **order}
    columns = [member for member, _ in entries], [score for _, score in entries]
    expected = added_singly(entries, **options)
    for z in ZSet(iter(entries), **options), ZSet.from_arrays(*columns, **options):
        z.check()
        assert z.items()[:] == expected

    for other_order in ORDERS:
        other = ZSet(entries, members=members, **other_order)
        expected, updated = added_singly(other.items(), **options), ZSet(**options)
        updated.update(other)
        made = ZSet(other, **options)
        other.clear()
        assert made.items()[:] == updated.items()[:] == expected


@pytest.mark.parametrize("length", [10, 10_000])
@pytest.mark.parametrize(
    "make",
    [
        ZSet,
        lambda z: ZSet(z, descending=True),
        lambda z: ZSet(z.items()),
        lambda z: ZSet((member + "!", score) for member, score in z.items()),
    ],
)
def test_the_items_are_not_all_held_at_once(make, length):
    source = ZSet((f"{n:0{length}}", n) for n in range(2_000_000 // (length + 30)))
    tracemalloc.start()  # which sees what the binding allocates, but not the set itself
    result = make(source)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(result) == len(source)
    assert peak < result.memory_usage() / 5
