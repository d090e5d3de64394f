"""Opening and closing a durable set, and its options."""

import copy
import errno
import gc
import math
import operator
import os
import pickle
import shutil
import sys
import weakref
from datetime import timedelta
from pathlib import Path

import pytest
import zset
from calls import CALLS, RECORD_CALLS, Clock, Plain, Records
from model import snapshot
from programs import ROOT
from zset import ZSet

OPTIONS = {
    "scores": (int, float),
    "members": bytes,
    "descending": (True, False),
    "ties": "arrival",
    "listpack_entries": 0,
    "listpack_value": 9,
    "payloads": str,
    "ttl": 600.0,
    "max_size": 3,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "board.zset"


def options_of(z):
    return {name: getattr(z, name) for name in OPTIONS}


@pytest.mark.parametrize("sync", [True, False])
@pytest.mark.parametrize("form", [Path, str, os.fsencode])
def test_it_makes_the_file_and_leaves_no_other(path, form, sync):
    given = form(path)
    with ZSet.open(given, sync=sync) as z:
        assert z.path is given
        assert (z, options_of(z)) == ({}, options_of(ZSet()))
        z["tom"] = 90
        assert z.sync() is None
    assert list(path.parent.iterdir()) == [path]
    with ZSet.open(path=given) as z:
        assert z == {"tom": 90}


@pytest.mark.parametrize(
    "fixture", sorted(ROOT.glob("tests/fixtures/format-[12]/*.zset")), ids=lambda each: each.name
)
def test_it_opens_any_snapshot(path, fixture):
    shutil.copyfile(fixture, path)
    clock = Clock()
    expected = snapshot.read(fixture.read_bytes(), clock).ordered()
    for _ in range(2):
        with ZSet.open(path, clock=clock) as z:
            assert z.items()[:] == expected


def test_an_empty_set_with_every_option_is_serialized():
    z = ZSet(**OPTIONS | {"scores": (int,) * 8, "descending": True, "listpack_entries": 5})
    assert options_of(ZSet.deserialize(z.serialize())) == options_of(z)


def test_options_left_out_come_from_the_file(path):
    ZSet.open(path, **OPTIONS).close()
    for given in [{}, OPTIONS, *({name: value} for name, value in OPTIONS.items())]:
        with ZSet.open(path, **given) as z:
            assert options_of(z) == OPTIONS


@pytest.mark.parametrize(
    ("name", "stored", "given"),
    [
        ("scores", int, float),
        ("scores", float, int),
        ("scores", (int, float), (int, int)),
        ("scores", (int, float), int),
        ("members", bytes, str),
        ("members", str, int),
        ("descending", True, False),
        ("descending", False, True),
        ("ties", "arrival", "member"),
        ("listpack_entries", 5, 128),
        ("listpack_value", 64, 0),
        ("payloads", str, None),
        ("payloads", str, bytes),
        ("payloads", None, str),
        ("ttl", 5, None),
        ("ttl", None, 5),
    ],
)
def test_an_option_that_differs_is_named(path, name, stored, given):
    ZSet.open(path, **{name: stored}).close()
    before = path.read_bytes()
    with pytest.raises(ValueError, match=rf"the {name} option.*board\.zset"):
        ZSet.open(path, **{name: given})
    assert path.read_bytes() == before


@pytest.mark.parametrize("given", [True, False, (True, True), (True, False, True)])
def test_each_fields_direction_must_agree(path, given):
    ZSet.open(path, **OPTIONS).close()
    with pytest.raises(ValueError, match="the descending option"):
        ZSet.open(path, descending=given)


def test_a_new_ttl_is_stored_and_is_for_later_writes(path):
    clock = Clock()
    with ZSet.open(path, ttl=60, clock=clock) as z:
        z["early"] = 1
    ZSet.open(path, ttl=timedelta(hours=1), clock=clock).close()
    with ZSet.open(path, clock=clock) as z:
        z["late"] = 2
        assert (z.ttl, z.get_ttl("early"), z.get_ttl("late")) == (3600, 60, 3600)
    with ZSet.open(path, ttl=math.inf, clock=clock) as z:
        assert z.ttl == math.inf


def test_a_new_cap_is_stored_unless_the_set_is_larger(path):
    with ZSet.open(path) as z:
        z.update(a=1, b=2, c=3)
    with pytest.raises(ValueError, match=r"max_size.*trim"):
        ZSet.open(path, max_size=2)
    for cap in (3, 9, None):
        ZSet.open(path, max_size=cap).close()
        with ZSet.open(path) as z:
            assert (z.max_size, len(z)) == (cap, 3)


def test_a_new_cap_does_not_count_the_expired(path):
    clock = Clock()
    with ZSet.open(path, ttl=60, clock=clock) as z:
        z.update(a=1, b=2)
        z.add("c", 3, ttl=600)
    clock.now += 60
    with ZSet.open(path, max_size=1, clock=clock) as z:
        assert z == {"c": 3}


def test_a_set_that_had_a_clock_needs_one(path):
    clock = Clock()
    with ZSet.open(path, ttl=60, clock=clock) as z:
        assert (z.clock, clock.reads) == (clock, 0)
        z["tom"] = 1
    with pytest.raises(ValueError, match="the clock option"):
        ZSet.open(path)
    with ZSet.open(path, clock=clock) as z:
        assert z.get_ttl("tom") == 60


@pytest.mark.parametrize("then", [ZSet.sync, ZSet.close, lambda z: z.add("amy", 1, ttl=0)])
def test_what_a_read_expires_is_logged_later(path, then):
    clock = Clock()
    with ZSet.open(path, ttl=60, clock=clock) as z:
        z["tom"] = 1
        clock.now += 60
        assert "tom" not in z
        then(z)
        assert ZSet.load(path, clock=Clock()) == {}


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"sync": "no"}, TypeError),
        ({"clock": 5}, TypeError),
        ({"items": {}}, TypeError),
        ({"ttl": 0}, ValueError),
        ({"descending": (True,)}, ValueError),
        ({"descending": (True, False)}, ValueError),
        ({"descending": (True,) * 9}, ValueError),
    ],
)
def test_a_bad_argument_makes_no_file(path, arguments, error):
    with pytest.raises(error, match=f"{next(iter(arguments))}|fields"):
        ZSet.open(path, **arguments)
    assert not path.exists()


def test_a_bad_path_is_named(path):
    with pytest.raises(FileNotFoundError) as raised:
        ZSet.open(path / "below")
    assert raised.value.filename == str(path / "below")
    with pytest.raises(OSError, match=path.parent.name):
        ZSet.open(path.parent)
    with pytest.raises(ValueError, match="null"):
        ZSet.open(f"{path}\0")
    with pytest.raises(TypeError):
        ZSet.open(None)
    path.write_text("the shopping list " * 9)
    with pytest.raises(ValueError, match=r"board\.zset"):
        ZSet.open(path)
    assert path.read_text() == "the shopping list " * 9


@pytest.mark.parametrize("size", [1, 40_000])
def test_text_that_is_not_utf8_is_an_error_that_releases_the_file(path, size):
    rows = {f"я{n}".encode(): n for n in range(size)} | {b"\xff": size}
    data = ZSet(rows, members=bytes).serialize()
    header = list(snapshot.HEADER.unpack_from(data))
    header[3] = snapshot.MEMBERS.index(str)
    relabelled = snapshot.with_checksum(snapshot.HEADER.pack(*header))
    path.write_bytes(relabelled + data[len(relabelled) :])
    for _ in range(2):
        with pytest.raises(ValueError, match=r"not UTF-8.*board\.zset"):
            ZSet.open(path)
    assert ZSet.load(path, members=bytes) == rows


# ---- One writer ----


def test_a_file_has_one_writer_across_compactions(path):
    if os.name == "nt":  # where a link needs a privilege, but another case is another name
        link = path.with_name(path.name.upper())
    else:
        link = path.with_name("link")
        link.symlink_to(path)
    with ZSet.open(path) as z:
        for turn in range(2):
            z["tom"] = turn
            for attempt in (ZSet.open, ZSet({"amy": 1}).save, z.copy().save):
                for name in (path, link):
                    with pytest.raises(BlockingIOError, match="RedisZSet") as raised:
                        attempt(name)
                    assert (raised.value.errno, raised.value.filename) == (errno.EAGAIN, str(name))
            assert ZSet.load(path) == {"tom": turn}
            z.save(z.path)


@pytest.mark.parametrize("form", [str, Path])
def test_saving_to_its_own_path_compacts_even_after_a_chdir(path, form, monkeypatch):
    elsewhere = path.with_name("elsewhere")
    elsewhere.mkdir()
    monkeypatch.chdir(path.parent)
    with ZSet.open(form(path.name), sync=False) as z:
        z["a member that is removed"] = 1
        z.clear()
        z["tom"] = 1
        assert b"that is removed" in path.read_bytes()
        monkeypatch.chdir(elsewhere)
        z.save(z.path)
        assert b"that is removed" not in path.read_bytes()
        z.save("backup")
        z["amy"] = 2
    assert ZSet.load(path) == {"tom": 1, "amy": 2}
    assert (os.listdir(), ZSet.load("backup")) == (["backup"], {"tom": 1})


def test_the_file_stays_small(path):
    with ZSet.open(path, sync=False) as z:
        for turn in range(300):
            z.update((f"player {n}", turn) for n in range(1000))
        size = len(z.serialize())
    assert path.stat().st_size <= 3 * size + 2**20


@pytest.mark.parametrize(
    "derive",
    [
        ZSet,
        ZSet.copy,
        copy.copy,
        copy.deepcopy,
        lambda z: pickle.loads(pickle.dumps(z)),
        lambda z: z.subset(["tom"]),
        lambda z: zset.union([z]),
        lambda z: zset.difference([z]),
        lambda z: ZSet.load(z.path),
    ],
)
def test_copies_results_and_pickles_have_no_file(path, derive):
    with ZSet.open(path) as z:
        z["tom"] = 1
        other = derive(z)
        with other:
            other["amy"] = 2
            other.sync()
        z["zed"] = 3
    assert (other.path, other) == (None, {"tom": 1, "amy": 2})
    assert ZSet.load(path) == {"tom": 1, "zed": 3}


def test_init_does_not_detach_the_file(path):
    with ZSet.open(path) as z:
        with pytest.raises(ValueError, match="detach"):
            z.__init__({"amy": 1})
        z["tom"] = 1
    assert ZSet.load(path) == {"tom": 1}


# ---- Closing ----


@pytest.mark.parametrize(("maker", "calls"), [(Plain, CALLS), (Records, RECORD_CALLS)])
def test_every_call_on_a_closed_set_raises(path, maker, calls):
    arguments = maker(str)
    arguments.filled(12).save(path)
    with ZSet.open(path, clock=Clock()) as z:
        copied_already = {
            "deserialize",
            "unpickle",
            "from a dict",
            "from an iterator",
            "from arrays",
        }
        ready = [make(z, arguments) for name, make in calls.items() if name not in copied_already]
        view, iterator = z.items(), iter(z)
        next(iterator)
    ready += [z.sync, z.clear, z.check, z.keys, z.memory_usage, z.__enter__, iterator.__next__]
    ready += [lambda: len(z), lambda: iter(z), lambda: reversed(view), lambda: 5 in view]
    ready += [lambda: z.save(path), lambda: z.encoding, lambda: operator.eq(ZSet(), z)]
    ready += [lambda: ZSet().update(z), lambda: zset.union([ZSet(), z])]
    for call in ready:
        with pytest.raises(ValueError, match="closed"):
            call()
    assert z.close() is None


def test_a_closed_set_can_still_be_inspected(path):
    with ZSet.open(str(path), scores=int) as z:
        z["tom"] = 1
        view = z.keys()
        assert repr(z) == f"ZSet({{'tom': 1}}, scores=int, path={str(path)!r})"
    assert repr(z) == f"<closed ZSet, path={str(path)!r}>"
    assert repr(view) == "<ZSetKeys of a closed set>"
    assert (z.path, z.scores) == (str(path), int)
    assert sys.getsizeof(z) < sys.getsizeof(ZSet())


@pytest.mark.parametrize("name", ["add", "get_many", "union", "pop_by_score"])
def test_a_clock_may_close_its_set(path, name):
    arguments, clock = Records(str), Clock()
    arguments.filled(12).save(path)
    z = ZSet.open(path, clock=clock)
    clock.hook = z.close
    with pytest.raises(ValueError, match="closed"):
        RECORD_CALLS[name](z, arguments)()


def test_an_argument_may_close_the_set(path):
    z = ZSet.open(path)
    with pytest.raises(ValueError, match="closed"):
        z.add_many((z.close() or "tom", 1) for _ in range(2))
    assert ZSet.load(path) == {}


def test_with_closes_after_an_exception(path):
    with pytest.raises(KeyError), ZSet.open(path) as z:
        del z["tom"]
    ZSet.open(path).close()


def test_a_set_that_is_collected_releases_its_file(path):
    class Place:
        def __fspath__(self):
            return str(path)

    ZSet.open(path, sync=False)["tom"] = 1
    place = Place()
    place.board = ZSet.open(place)
    reference = weakref.ref(place.board)
    del place
    gc.collect()
    assert reference() is None
    with ZSet.open(path) as z:
        assert z == {"tom": 1}


# ---- Subclasses ----


class Board(ZSet):
    def __init__(self, path):
        super().__init__(descending=True)
        self.path = path

    def close(self):
        self["closing"] = 1
        super().close()
        return True


def test_a_subclass_opens_without_its_init_and_with_calls_its_close(path):
    with pytest.raises(KeyError), Board.open(path) as z:
        assert (type(z), z.path, z.descending) == (Board, path, False)
        raise KeyError
    assert ZSet.load(path) == {"closing": 1}


def test_a_subclass_may_have_a_path_of_its_own(path):
    z = Board(path)
    z["tom"] = 1
    z.save(z.path)
    assert (ZSet.load(path), pickle.loads(pickle.dumps(z)).path) == (z, path)
    assert repr(z) == "Board({'tom': 1.0}, descending=True)"
    with pytest.raises(AttributeError):
        ZSet().path = path
