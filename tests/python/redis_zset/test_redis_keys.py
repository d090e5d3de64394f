"""What a set keeps in Redis: its keys, their options and expiry, and those of other writers."""

import math
import time

import pytest
import redis
from redis_clients import connect, sets_on
from zset import Outcome, ZSet
from zset.redis import RedisDelayQueue, RedisZSet

EVERY = {"scores": (int, float), "descending": (True, False), "ties": "arrival"}
EVERY |= {"payloads": str, "ttl": 3600, "max_size": 5000}


def test_the_documented_format(client):
    board = RedisZSet(client, "board", **EVERY)
    board.add("tom", (90, -2.0), payload="Tom", ttl=math.inf)
    head = bytes.fromhex("800000000000005a bfffffffffffffff 7fffffffffffffff")
    assert client.hgetall("board") == {
        b"options": b"format=1 members=str scores=int,float descending=True,False ties=arrival "
        b"payloads=str ttl=allowed",
        b"sequence": bytes.fromhex("7ffffffffffffffe"),
        b"mtom": head,
        b"ptom": b"Tom",
    }
    order, deadlines = "board:zset:order{board}", "board:zset:deadlines{board}"
    assert client.zrange(order, 0, -1) == [head + b"tom"]
    assert (client.zscore(order, head + b"tom"), client.zscore(deadlines, "tom")) == (0, math.inf)
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        client.zrange("board", 0, -1)


# Release 1.0 wrote these members for these values, and the cursor after the first two.
WRITTEN_BY_1_0 = [
    (
        ["tom", "мир", "", "42"],
        [b"tom", b"\xd0\xbc\xd0\xb8\xd1\x80", b"", b"42"],
        "ApqZmZmZmbm_0LzQuNGAIbtIuQ",
    ),
    ([b"\xff", b"a\x00", b"a", b""], [b"\xff", b"a\x00", b"a", b""], "ApqZmZmZmbm_YQC_vRjT"),
    (
        [-(2**63), 12345678, -1, 2**63 - 1],
        [
            b"\x00\x00\x00\x00\x00\x00\x00\x00",
            b"\x80\x00\x00\x00\x00\xbcaN",
            b"\x7f\xff\xff\xff\xff\xff\xff\xff",
            b"\xff\xff\xff\xff\xff\xff\xff\xff",
        ],
        "EpqZmZmZmbm_gAAAAAC8YU57mssW",
    ),
]


@pytest.mark.parametrize(("values", "members", "cursor"), WRITTEN_BY_1_0)
def test_a_key_and_a_cursor_from_release_1_0(client, values, members, cursor):
    scores = [math.inf, 0.1, 0.1, -(2**53)]
    client.zadd("old", dict(zip(members, scores, strict=True)))
    old, new = (
        RedisZSet(client, key, members=type(values[0]), descending=True) for key in ("old", "new")
    )
    entries = list(zip(values, scores, strict=True))
    assert (old.items()[:], old.page(9, after=cursor)[0]) == (entries, entries[2:])
    new.update(entries)
    assert client.zrevrange("new", 0, -1) == members


@pytest.mark.parametrize("foreign", ["12345678", "42", "-1234567", "1234567890123"])
def test_decimal_ids_are_not_taken_for_packed_integers(client, foreign):
    client.zadd("board", {foreign: 1})
    board = RedisZSet(client, "board", members=int)
    for call in [
        *(board.download, board.pop_min, board.pop_by_score, board.range_by_lex),
        *(lambda: board.items()[:], lambda: board.standings(1), lambda: board.page(1)),
        *(lambda: board.get(42), lambda: board.rank(42), lambda: board.get_many([42])),
        *(lambda: board.add(42, 1), lambda: board.incr(42), lambda: board.__setitem__(42, 1)),
        *(lambda: board.update({42: 1}), lambda: board.incr_many([42]), lambda: board.discard(42)),
        lambda: board.add_many((number, 1) for number in range(50_001)),
        lambda: board.geo_add(42, lon=0, lat=0),
    ]:
        with pytest.raises(ValueError, match="members=str"):
            call()
    assert (client.zrange("board", 0, -1), client.zscore("board", foreign)) == (
        [foreign.encode()],
        1,
    )


@pytest.mark.parametrize(
    "fill", [["SET", "x"], ["HSET", "a", "b"], ["HSET", "options", "dark"], ["RPUSH", "x"]], ids=str
)
def test_a_key_of_another_type_is_left_alone(client, options, fill):
    client.execute_command(fill[0], "board", *fill[1:])
    board, before = RedisZSet(client, "board", **options), client.dump("board")
    for call in [
        *(board.clear, board.download, board.pop_min, board.__len__, lambda: board.expire(0)),
        *(
            lambda: board.add("a", 1),
            lambda: board.upload(ZSet()),
            lambda: board.upload(ZSet({"a": 1})),
        ),
    ]:
        with pytest.raises(redis.ResponseError, match=r"WRONGTYPE b'board' holds a \w+, not a set"):
            call()
    assert (client.keys(), client.dump("board")) == ([b"board"], before)


def test_a_queue_is_left_alone(client, options):
    queue, board = RedisDelayQueue(client, "jobs"), RedisZSet(client, "jobs", **options)
    queue.put("job")
    keys = set(client.keys())
    for call in board.clear, board.__len__, lambda: board.upload(ZSet({"a": 1})):
        with pytest.raises(ValueError, match="holds a delay queue"):
            call()
    assert (set(client.keys()), queue.get(timeout=0)) == (keys, "job")


@pytest.mark.parametrize(
    "change",
    [
        *({"scores": (int, int)}, {"descending": True}, {"ties": "member"}, {"members": bytes}),
        *({"payloads": bytes}, {"payloads": None}, {"ttl": None}),
    ],
    ids=str,
)
def test_other_options_than_the_stored_ones_raise(client, change):
    RedisZSet(client, "board", **EVERY)["tom"] = 1, 2
    other = RedisZSet(client, "board", **EVERY | change)
    for call in other.__len__, other.clear, other.pop_min, other.download:
        with pytest.raises(ValueError, match=r"has 'format=1 .* download\(\) .* upload\(\)"):
            call()
    assert RedisZSet(client, "board", **EVERY) == {"tom": (1, 2)}


def test_a_key_changes_layout_only_by_download_and_upload(client):
    plain, encoded = RedisZSet(client, "board"), RedisZSet(client, "board", scores=int, ttl=60)
    plain["tom"] = 1
    with pytest.raises(ValueError, match=r"is an ordinary sorted set.* download"):
        encoded.add("amy", 2)
    encoded.upload(plain.download())
    with pytest.raises(ValueError, match="this one is an ordinary sorted set"):
        plain.add("amy", 2)
    assert repr(encoded.items()[:]) == "[('tom', 1)]"
    plain.upload(ZSet(encoded.items()))
    assert (plain, client.keys()) == ({"tom": 1}, [b"board"])


def test_the_ttl_and_the_cap_may_change(client):
    def board(**options):
        return RedisZSet(client, "board", **options)

    board(ttl=100, max_size=2).update({"a": 1, "b": 2, "c": 3})
    later = board(ttl=1000, max_size=3)
    later["d"] = 4
    assert (list(later), later.get_ttl("a") <= 100 < later.get_ttl("d")) == (["a", "b", "d"], True)
    with pytest.raises(ValueError, match="trim"):
        board(ttl=100, max_size=2).add("e", 0)
    assert board(ttl=100).trim(2) == [("d", 4)]
    assert len(board(ttl=100, max_size=2)) == 2


def test_a_constructor_sends_nothing(tmp_path):
    with redis.Redis(unix_socket_path=str(tmp_path / "absent")) as client:
        board = RedisZSet(client, "board", **EVERY)
        assert {name: getattr(board, name) for name in EVERY} == EVERY
        for name in "clock", "listpack_entries":
            with pytest.raises(TypeError, match=f"no {name} option"):
                RedisZSet(client, "board", **{name: 1})


@pytest.mark.parametrize("key", ["board", "{tag}x", "a}b", ""])
def test_upload_download_and_expire_cover_all_that_a_set_holds(redis_url, key):
    local = ZSet(**EVERY)
    for n in range(2100):
        payload, ttl = [None, "", "мир"][n % 3], [None, math.inf][n % 2]
        local.add(str(n % 2000), (2**62 + n % 5, n % 2 / 3), payload=payload, ttl=ttl)
    with sets_on(redis_url, is_async=key == "board") as new_set, connect(redis_url) as client:
        board = new_set(key, **EVERY)
        board.upload(local)
        assert board.serialize() == local.serialize()
        keys = list(client.scan_iter())
        assert [client.ttl(each) for each in keys] == [-1] * 3
        assert board.expire(500)
        for write in lambda: board.add("tom", (1, 1)), lambda: board.upload(local):
            write()
            assert all(0 < client.ttl(each) <= 500 for each in keys)
        assert board.expire(0)
        assert list(client.scan_iter()) == []


def test_members_expire_by_the_servers_clock_and_the_keys_with_the_last(client):
    board = RedisZSet(client, "board", ttl=0.02)
    board.add("kept", 2, ttl=3600)
    board["gone"] = 1
    time.sleep(0.03)
    assert (board.standings(9), 3000 < board.get_ttl("kept") <= 3600) == ([(0, "kept", 2)], True)
    board.set_ttl("kept", 0.01)
    time.sleep(0.03)
    assert client.keys() == []


def test_a_set_that_expires_during_a_write_is_empty_and_not_damaged(client):
    """About one write in a thousand sets the keys' expiry just as that millisecond begins."""
    board = RedisZSet(client, "board", ttl=1e-6)
    assert all(board.add(str(number), 1) is Outcome.ADDED for number in range(5000))


@pytest.mark.parametrize("lost", ["board:zset:order{board}", "board:zset:deadlines{board}"])
def test_a_set_that_has_lost_a_key_raises_until_it_is_cleared(client, lost):
    board = RedisZSet(client, "board", ttl=60)
    board["tom"] = 1
    client.delete(lost)
    with pytest.raises(ValueError, match="has lost a key"):
        board.get("tom")
    board.clear()
    assert (len(board), client.keys()) == (0, [])


def test_deleting_the_named_key_empties_the_set(client):
    board = RedisZSet(client, "board", ttl=60)
    board["tom"] = 1
    client.delete("board")
    assert (len(board), board.items()[:], board.get("tom")) == (0, [], None)
    board["amy"] = 2
    assert board.items()[:] == [("amy", 2)]
