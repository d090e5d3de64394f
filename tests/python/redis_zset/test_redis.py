"""What RedisZSet adds to ZSet's calls: transfers, expiry, errors, other writers and clusters."""

import collections
import copy
import inspect
import itertools
import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest import mock

import pytest
import redis
import redis.asyncio
from sought_scores import SOUGHT_SCORES, STORED_SCORES
from zset import Outcome, ZSet, union
from zset.redis import RedisZSet

ODD_KEYS = ["plain", "{tag}x", "a{b", "a}b", "{}", "{}{a}", "}{", "{{a}}", "", b"\xff\0", "']) --"]


@pytest.fixture
def board(client):
    return RedisZSet(client, "board")


def players(count, **options):
    return ZSet(((f"p{number}", number % 97 / 7) for number in range(count)), **options)


@pytest.mark.parametrize("size", [0, 1, 2, 1001, 1002, 20_000])
def test_upload_replaces_the_key_and_leaves_no_other(client, board, size):
    board["old"] = 1
    board.upload(players(size, descending=True))
    assert board.download().items()[:] == players(size).items()[:]
    assert client.keys() == ([b"board"] if size else [])
    assert client.ttl("board") == (-1 if size else -2)


def test_upload_keeps_the_expiry(client, board):
    board["old"] = 1
    assert board.expire(timedelta(days=1))
    deadline = client.pexpiretime("board")
    board.upload(players(5))
    assert client.pexpiretime("board") == deadline > 0


def test_expire(client, board):
    assert not board.expire(60)
    board["tom"] = 1
    for seconds in -1, math.nan, math.inf, 1e18:
        with pytest.raises(ValueError, match="seconds"):
            board.expire(seconds)
    assert board.expire(9e15)
    assert board.expire(3600.5)
    assert 0 < client.pttl("board") <= 3_600_500
    assert board.expire(0)
    assert len(board) == 0


def test_wrong_kinds_raise(client, board):
    with pytest.raises(TypeError, match="members=str"):
        board.upload(ZSet({1: 1}, members=int))
    with pytest.raises(TypeError, match="ZSet"):
        board.upload({"tom": 1})
    with pytest.raises(TypeError, match="key"):
        RedisZSet(client, None)
    with pytest.raises(TypeError, match="asyncio"):
        RedisZSet(redis.asyncio.Redis(unix_socket_path="unused"), "board")
    with pytest.raises(TypeError, match="Pipeline"):
        RedisZSet(client.pipeline(), "board")
    with pytest.raises(TypeError, match="not one str"):
        board.get_many("tom")
    with pytest.raises(AttributeError, match="download"):
        board.memory_usage()
    with pytest.raises(TypeError, match="ZSet"):
        union([board])


def test_it_shares_a_key_with_plain_commands(client, board):
    client.zadd("board", {"мир": -0.0, "tom": 2})
    board.incr("tom", 0.5)
    assert repr(board.items()[:]) == "[('мир', 0.0), ('tom', 2.5)]"
    assert client.zscore("board", "tom") == 2.5
    with pytest.raises(ValueError, match="packed integer"):
        RedisZSet(client, "board", members=int).download()
    client.set("board", "no sorted set")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        board.add("tom", 1)


@pytest.mark.parametrize(("members", "foreign"), [(int, b"1001"), (str, b"\xff")])
@pytest.mark.parametrize("pop", ["pop_min", "pop_max", "popitem", "pop_by_score", "trim"])
def test_a_pop_that_cannot_decode_changes_nothing(client, members, foreign, pop):
    entries = [(foreign + b"a", 1), (b"readable", 2), (foreign + b"z", 3)]
    client.zadd("board", dict(entries))
    client.expire("board", 3600)
    with pytest.raises(ValueError, match=r"packed integer|utf-8"):
        getattr(RedisZSet(client, "board", members=members), pop)(*[0] * (pop == "trim"))
    assert client.zrange("board", 0, -1, withscores=True) == entries
    assert client.ttl("board") > 0


def test_a_pop_removes_just_what_python_decodes(client, board):
    leads = b"\x7f\x80\xc1\xc2\xdf\xe0\xe1\xec\xed\xee\xef\xf0\xf1\xf3\xf4\xf5"
    seconds = b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0"
    ends = b"", b"\x80", b"\xbf\xbf", b"\x80\x80\x80", b"\xc2\x80", b"\xc2\x80\x80"
    for lead, second, end in itertools.product(leads, seconds, ends):
        member = bytes([lead, second]) + end
        client.zadd("board", {member: 1})
        if member.decode(errors="ignore").encode() == member:
            assert (board.pop_min(), len(board)) == ((member.decode(), 1), 0)
        else:
            with pytest.raises(UnicodeDecodeError):
                board.pop_min()
            assert client.zrem("board", member) == 1


@pytest.mark.parametrize("duplicate", [RedisZSet.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_local(board, duplicate):
    board["tom"] = 1
    local = duplicate(board)
    assert (type(local), local.popitem(), board) == (ZSet, ("tom", 1), {"tom": 1})


@pytest.mark.parametrize(
    "options",
    [
        *({"scores": int}, {"ties": "arrival"}, {"scores": (float, float)}),
        *({"payloads": str}, {"ttl": 9}, {"max_size": 9}),
    ],
    ids=str,
)
def test_an_upload_that_would_lose_an_option_raises(board, options):
    class Hiding(ZSet):
        payloads = ttl = max_size = None

    board["tom"] = 1
    for local in ZSet(**options), Hiding(**options):
        with pytest.raises(ValueError, match=f"the same {min(options)} option"):
            board.upload(local)
    assert board == {"tom": 1}


def test_keywords_are_named_as_zsets_are(board):
    def keywords(method):
        parameters = inspect.signature(method).parameters.values()
        return {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    for name in set(dir(ZSet)) & set(dir(RedisZSet)) - {"pop"}:  # which has no signature
        if not name.startswith("_") and inspect.ismethod(method := getattr(board, name)):
            assert keywords(method) == keywords(getattr(ZSet(), name)) - {"out"}, name
    board["tom"] = 1
    assert (board.get(member="tom"), board.get(member="?", default=7)) == (1, 7)
    assert (board.pop(member="tom"), board.pop(member="tom", default=7)) == (1, 7)


@pytest.mark.parametrize(
    ("conversion", "value", "counts"),
    [("__index__", 2**53 + 1, (0, 1)), ("__float__", 2.0**53, (1, 0))],
)
def test_a_bound_with_only_a_conversion_is_exact(board, conversion, value, counts):
    bound = type("Bound", (), {conversion: lambda _: value})()
    for z in board, ZSet():
        z["tom"] = 2**53
        assert (
            z.count_by_score(min=bound),
            z.count_by_score(max=bound, exclude_max=True),
        ) == counts


def test_a_score_is_in_the_values_as_in_a_list(client):
    board, stored = RedisZSet(client, "board", members=int, descending=True), STORED_SCORES[float]
    for some in (stored, stored[::2], stored[1::2], []):
        board.upload(ZSet(enumerate(some), members=int))
        for value in SOUGHT_SCORES:
            assert (value in board.values()) == (value in some), value


def test_a_score_is_found_without_fetching_the_set(client, board):
    board.upload(players(20_000))
    before = client.info("stats")["total_net_output_bytes"]
    assert [score in board.values() for score in (1, 1.5, "1")] == [True, False, False]
    assert client.info("stats")["total_net_output_bytes"] - before < len(board)


def test_a_view_is_a_sequence(board):
    board.update(players(30))
    for name in "keys", "values", "items":
        view, expected = getattr(board, name)(), list(getattr(players(30), name)())
        assert random.Random(1).sample(view, 3) == random.Random(1).sample(expected, 3)
        assert (view.index(expected[7]), view.count(expected[7])) == (7, 1)


def test_a_slice_points_to_the_views(board):
    for use in board.__getitem__, board.__delitem__:
        with pytest.raises(TypeError, match=r"items\(\)\[0:10\]"):
            use(slice(0, 10))
    assert slice(0, 10) not in board


def test_every_flag_rejects_a_string(client, board):
    required = {"member": "tom", "score": 1, "items": [], "lon": 0, "lat": 0}
    required |= {"members": [], "lons": [], "lats": []}
    required |= dict.fromkeys(["limit", "each_side", "size", "count"], 1)
    flags = set()
    for z, name in itertools.product([board, ZSet()], dir(RedisZSet)):
        if (
            name[0] == "_"
            or name == "pop"
            or not inspect.isroutine(method := getattr(z, name, None))
        ):
            continue
        parameters = inspect.signature(method).parameters
        arguments = {key: value for key, value in required.items() if key in parameters}
        if name == "geo_search":
            del arguments["member"]
        for flag in (key for key, parameter in parameters.items() if parameter.default is False):
            flags.add(flag)
            with pytest.raises(TypeError, match=f"{flag} must be True or False, not str"):
                method(**arguments, **{flag: "no"})
    assert len(flags) == 12
    with pytest.raises(TypeError, match="descending must be True or False"):
        RedisZSet(client, "board", descending="no")
    assert not board


def test_members_are_utf8_whatever_the_clients_encoding(redis_socket, client):
    with redis.Redis(
        unix_socket_path=redis_socket, encoding="latin-1", decode_responses=True
    ) as other:
        RedisZSet(other, "board")["é"] = 1
    assert client.zrange("board", 0, -1) == ["é".encode()]


def test_a_single_connection_keeps_its_database(redis_socket, client):
    with redis.Redis(unix_socket_path=redis_socket, single_connection_client=True) as other:
        other.select(1)
        board = RedisZSet(other, "board")
        board["tom"] = 1
        assert (client.keys(), board.pop_min()) == ([], ("tom", 1))


def test_a_forgotten_script_is_sent_again(client, board):
    board.incr("tom")
    client.script_flush()
    assert board.incr("tom") == 2


def test_a_batch_may_be_more_than_lua_can_unpack(board):
    board.update(players(15_000))
    raised = ((member, score + 1) for member, score in players(20_000).items())
    assert board.add_many(raised, gt=True) == (5000, 15_000)
    assert len(board.pop_by_score()) == 20_000


def test_a_loop_sees_the_set_as_it_began(board):
    board.update(players(50))
    seen = [member for member in board if board.trim(0) is not None]
    assert seen == list(players(50))


@pytest.mark.parametrize("replace", [False, True])
def test_a_sample_is_uniform(board, replace):
    board.update(players(4))
    draws = collections.Counter(tuple(board.sample(2, replace=replace)) for _ in range(3000))
    pairs = [(a, b) for a in board.items() for b in board.items() if replace or a != b]
    assert draws.keys() == set(pairs)
    expected = 3000 / len(pairs)
    chi_squared = sum((count - expected) ** 2 / expected for count in draws.values())
    assert chi_squared < 80  # by chance, less than once in 10^10
    assert len(board.sample(9, replace=replace)) == (9 if replace else 4)


@pytest.mark.parametrize("limit", [None, 2])
def test_a_search_starts_again_if_its_centre_moves(board, limit):
    for name, lon in ("me", 0), ("near", 0.01), ("far", 90.01):
        board.geo_add(name, lon=lon, lat=0)
    subset = board._store.subset

    async def read_then_move(members, whole):
        centre = await subset(members, whole)
        board.geo_add("me", lon=90, lat=0)
        return centre

    with mock.patch.object(board._store, "subset", read_then_move):
        hits = board.geo_search(member="me", radius=5000, limit=limit)
    assert [name for name, _ in hits] == ["me", "far"]


def test_a_limit_cuts_equal_distances_by_member(board):
    for name in "edcba":
        board.geo_add(name, lon=10, lat=50)
    for limit in range(7):
        hits = board.geo_search(lon=10, lat=50.01, radius=5000, limit=limit)
        assert [name for name, _ in hits] == list("abcde")[:limit]


def test_the_nearest_are_found_without_fetching_the_set(client, board):
    places = ZSet()
    for number in range(40_000):
        places.geo_add(f"p{number}", lon=number % 200 / 100, lat=number // 200 / 100)
    board.upload(places)
    before = client.info("stats")["total_net_output_bytes"]
    assert board.geo_search(lon=1, lat=1, limit=5) == places.geo_search(lon=1, lat=1, limit=5)
    assert client.info("stats")["total_net_output_bytes"] - before < len(places)


def test_threads_add_pop_and_increment_atomically(client, board):
    total = RedisZSet(client, "total")

    def work(_):
        added = sum(board.add(f"p{number}", number) is Outcome.ADDED for number in range(200))
        for _ in range(100):
            total.incr("exact")
            total.incr("huge", 4.0)
        return added

    total["huge"] = 2.0**54  # every such increment needs approval
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(work, range(4))) == 200
        batches = list(pool.map(lambda _: board.pop_by_score(limit=5), range(40)))
    assert sorted(score for batch in batches for _, score in batch) == list(range(200))
    assert total == {"exact": 400, "huge": 2**54 + 1600}


def test_a_download_never_sees_half_an_upload(board):
    versions = [ZSet(dict.fromkeys(players(3000), score)) for score in (1, 2)]
    board.upload(versions[0])
    done = threading.Event()

    def upload():
        while not done.is_set():
            for version in versions:
                board.upload(version)

    with ThreadPoolExecutor(1) as pool:
        uploads = pool.submit(upload)
        try:
            assert all(board.download() in versions for _ in range(20))
        finally:
            done.set()
        uploads.result()


@pytest.mark.parametrize(("protocol", "decodes"), [(2, False), (2, True), (3, False), (3, True)])
def test_a_cluster_holds_any_key(cluster_url, protocol, decodes):
    with redis.RedisCluster.from_url(
        cluster_url, protocol=protocol, decode_responses=decodes
    ) as cluster:
        cluster.flushall()
        assert len({cluster.get_node_from_key(key).name for key in ODD_KEYS}) == 3
        for key in ODD_KEYS:
            local, remote = players(1100, descending=True), RedisZSet(cluster, key, descending=True)
            remote.upload(local)
            for call in (
                lambda z: (
                    z.add("tom", 90),
                    z.incr("tom", 0.1),
                    z["tom"],
                    z.get_many(["tom", "?"]),
                ),
                lambda z: (z.rank("p5"), z.around("p5", 2, shared=True), z.items()[:3], len(z)),
                lambda z: (
                    z.pop_min(),
                    z.range_by_score(1, 2, limit=3),
                    z.discard("p9"),
                    z.trim(9),
                ),
                lambda z: (z.geo_add("x", lon=1, lat=2), z.geo_search(member="x", radius=9)),
            ):
                assert call(remote) == call(local)
            assert remote.expire(60)
            assert remote.download() == local
        assert cluster.dbsize(target_nodes=cluster.PRIMARIES) == len(ODD_KEYS)
