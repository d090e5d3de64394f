"""Each call is atomic, with the GIL or without it."""

import itertools
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import zset
from calls import CALLS, RECORD_CALLS, SIZES, Plain, Records, outcome
from zset import Outcome, ZSet

THREADS = 4


def in_threads(work):
    """Runs work(0) to work(3) at once, switching often, and returns their results."""
    barrier, interval = threading.Barrier(THREADS), sys.getswitchinterval()

    def run(number):
        barrier.wait()
        return work(number)

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(run, range(THREADS)))
    finally:
        sys.setswitchinterval(interval)


def joined(lists):
    return sorted(item for items in lists for item in items)


@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
def test_no_increment_is_lost(size):
    z, each = ZSet(members=int, scores=int), 60_000
    results = in_threads(lambda _: [(n % size, z.incr(n % size)) for n in range(each)])
    total = THREADS * each // size
    assert z == dict.fromkeys(range(size), total)
    assert joined(results) == [(m, score + 1) for m in range(size) for score in range(total)]


def test_one_thread_wins_each_add():
    z, members = ZSet(members=int), range(30_000)
    wins = in_threads(lambda me: [m for m in members if z.add(m, me, nx=True) is Outcome.ADDED])
    assert joined(wins) == list(members)
    assert z == {member: me for me, won in enumerate(wins) for member in won}


def test_each_entry_is_popped_once():
    entries = [(n, n % 100) for n in range(60_000)]
    z = ZSet(entries, members=int)
    pops = [
        lambda: [z.pop_min()],
        lambda: [z.pop_max()],
        lambda: z.pop_by_score(limit=3),
        lambda: z.trim(max(len(z) - 2, 0)),
    ]

    def drain(me):
        taken = []
        while z and (popped := outcome(pops[me])) is not KeyError:
            taken += popped
        return taken

    assert joined(in_threads(drain)) == entries


def test_a_shared_iterator_gives_each_member_once():
    iterator = iter(ZSet(dict.fromkeys(range(100_000), 0), members=int))
    shares = in_threads(lambda _: [next(iterator) for _ in range(100_000 // THREADS)])
    assert joined(shares) == list(range(100_000))


def test_no_read_sees_half_a_batch(tmp_path):
    members = range(200)
    z = ZSet(dict.fromkeys(members, 0), members=int)
    reads = [
        lambda: z.values()[:],
        lambda: z.get_many(members),
        lambda: z.copy().values(),
        lambda: ZSet(z, members=int).values(),
        lambda: ZSet.deserialize(z.serialize()).values(),
        lambda: zset.union([z, z]).values(),
        lambda: [score for _, _, score in z.standings(None)],
    ]

    def work(me):
        for turn in range(400):
            z.update(dict.fromkeys(members, THREADS * turn + me))
            for read in reads:
                scores = read()
                assert (len(scores), len(set(scores))) == (200, 1)
        z.save(tmp_path / "board")
        assert len(set(ZSet.load(tmp_path / "board").values())) == 1

    in_threads(work)


def test_sets_taken_in_opposite_orders_do_not_deadlock():
    sets = [ZSet({"shared": 0, f"own {n}": 0}) for n in range(THREADS)]

    def work(me):
        mine_first = sets[me:] + sets[:me]
        for _ in range(10_000):
            sets[me].incr("shared")
            assert zset.intersection_size(mine_first * 2) == 1
            assert mine_first[0] != mine_first[1]

    in_threads(work)
    assert zset.intersection(sets) == {"shared": THREADS * 10_000}


def test_time_never_goes_back_though_readings_arrive_out_of_order():
    ticks = itertools.count()
    z = ZSet(members=int, scores=(int, int), ttl=50, clock=lambda: next(ticks))

    def work(me):
        for n in range(me, 20_000, THREADS):
            z[n] = n, me
            left = z.get_ttl(n)
            assert left is None or 0 < left <= 50
        z.check()

    in_threads(work)
    assert 0 < len(z) <= 50


def test_every_call_on_records_at_once():
    arguments = Records(str)
    z = arguments.filled(300)
    rows = z.range_by_score(with_payloads=True)

    def work(me):
        for make in random.Random(me).choices(list(RECORD_CALLS.values()), k=1500):
            outcome(lambda make=make: make(z, arguments)())
            z.clock.now += 20
            z.add_many(rows[me::3])
            z.check()

    in_threads(work)
    z.clock.now += 100
    assert not z


def test_every_call_at_once():
    arguments = Plain(str)
    full = arguments.filled(300)
    z = full.copy()

    def work(me):
        for make in random.Random(me).choices(list(CALLS.values()), k=4000):
            outcome(lambda make=make: make(z, arguments)())
            z.update(full)
            z.check()

    in_threads(work)
    assert z.keys() >= full.keys()
