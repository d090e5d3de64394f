"""With no memory left, a call raises MemoryError and leaves the set as it was."""

import itertools

import pytest
import zset
from calls import CALLS, RECORD_CALLS, SIZES, Plain, Records
from out_of_memory import failing_once, room_for
from processes import in_new_process
from zset import ZSet

# A batch is written first, and then the pair that reports it is made.
REPORTS_AFTERWARDS = {"add_many", "add_many of columns", "add_many of a buffer", "geo_add_many"}


@pytest.mark.parametrize("members", [str, int])
@pytest.mark.parametrize(
    ("maker", "name"),
    [(Plain, name) for name in CALLS] + [(Records, name) for name in RECORD_CALLS],
)
def test_each_of_pythons_allocations_fails_in_turn(maker, name, members):
    arguments, make = maker(members), (CALLS if maker is Plain else RECORD_CALLS)[name]
    original = arguments.filled(12, name)
    finished = original.copy()
    expected = make(finished, arguments)()

    successes = 0  # in a row: the interpreter gets over some failures of its own
    for allocation in itertools.count():
        z = original.copy()
        result = failing_once(allocation, make(z, arguments))
        z.check()
        if result is MemoryError:
            assert z.serialize() == original.serialize() or (
                name in REPORTS_AFTERWARDS and z == finished
            )
            successes = 0
        else:
            assert (result, z.serialize()) == (expected, finished.serialize())
            if (successes := successes + 1) == 5:
                break


def fill_up_and_remove(_):
    z = ZSet()
    entries = [(f"{n:0200}", float(n)) for n in range(200_000)]
    ranks = z.keys()
    with room_for(16):
        try:
            for member, score in entries:
                z[member] = score
        except MemoryError:
            del z[entries[0][0]]
            del ranks[:9]
            z.remove_by_score(10.0, 9999.0)
    z.check()
    assert 10_000 < score < entries[-1][1]
    assert z.items()[:] == entries[10_000 : int(score)]


def ask_for_too_much(folder):
    # Members so long that each needs memory of its own, which no earlier call has left spare.
    huge = "x" * 2**26
    z = ZSet({huge + str(n): n for n in range(2)} | {"small": 5})
    snapshot = z.serialize()
    z.save(folder / "board")
    for call in (
        z.copy,
        z.serialize,
        z.pop_min,
        z.pop_by_score,
        lambda: z.add(huge, 1),
        lambda: z.incr(huge),
        lambda: z.add_many([(huge, 1)]),
        lambda: z.__init__([(huge, 1)]),
        lambda: z.trim(0, reverse=True),
        lambda: z.items()[:],
        lambda: next(iter(z)),
        lambda: z.page(1),
        lambda: z.sample(10**8, replace=True),
        lambda: zset.union([z, z]),
        lambda: ZSet.deserialize(snapshot),
        lambda: ZSet.load(folder / "board"),
    ):
        with room_for(8), pytest.raises(MemoryError):
            call()
    z.check()
    assert z.serialize() == snapshot


def store_too_large_a_payload(_):
    huge = "x" * 2**26
    z = ZSet([("a", 1, huge), ("b", 2, "small")], payloads=str, ttl=9, max_size=2, clock=float)
    snapshot = z.serialize()
    for call in (
        lambda: z.add("c", 0, payload=huge),
        lambda: z.incr("b", payload=huge, ttl=1),
        lambda: z.add_many([("c", 0, huge)]),
        lambda: z.set_payload("b", huge),
        lambda: z.get_payload("a"),
        lambda: z.pop_min(with_payloads=True),
        lambda: z.trim(0, with_payloads=True),
    ):
        with room_for(8), pytest.raises(MemoryError):
            call()
    z.check()
    assert z.serialize() == snapshot


def ask_a_small_set_for_everything(_):
    for size, huge in itertools.product(SIZES.values(), [2**31, 2**63 - 1, 2**64, 10**30]):
        z = Plain(str).filled(size, "lex")
        member = z.keys()[0]
        with room_for(8):
            results = [
                z.range_by_score(limit=huge),
                z.range_by_lex(limit=huge),
                z.standings(huge),
                z.around(member, huge),
                z.page(huge)[0],
                z.sample(huge),
                z.items()[-huge:huge],
                z.geo_search(member=member, limit=huge),
                z.copy().pop_by_score(limit=huge),
            ]
            assert [len(result) for result in results] == [size] * len(results)
            assert z.range_by_score(offset=huge, limit=huge) == z.standings(1, offset=huge) == []
            assert z.trim(huge) == ZSet().sample(huge, replace=True) == []
            assert zset.intersection_size([z], limit=huge) == size
            assert ZSet(z, listpack_entries=2**31 - 1, listpack_value=2**31 - 1) == z


@pytest.mark.parametrize(
    "scenario",
    [
        fill_up_and_remove,
        ask_for_too_much,
        store_too_large_a_payload,
        ask_a_small_set_for_everything,
    ],
)
def test_under_an_address_space_limit(scenario, tmp_path, monkeypatch):
    # A free-threaded Python would take a gigabyte of addresses before the limit is set.
    monkeypatch.setenv("MIMALLOC_ARENA_RESERVE", "0")
    in_new_process(scenario, tmp_path)
