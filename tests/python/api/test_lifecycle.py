"""Half-built objects, subclasses, copies and references."""

import copy
import gc
import importlib.util
import pickle
import sys
import typing
import weakref

import pytest
import zset
from calls import CALLS, Plain, outcome
from zset import ZSet

OPTIONS = {
    "scores": int,
    "members": bytes,
    "descending": True,
    "ties": "arrival",
    "listpack_entries": 0,
    "listpack_value": 7,
}
ENTRIES = [(b"zed", 2**62 + 1), (b"amy", 2**62 + 1), (b"\xff", -1)]
VIEWS = [zset.ZSetKeys, zset.ZSetValues, zset.ZSetItems, type(iter(ZSet()))]


def pickled(protocol):
    return lambda z: pickle.loads(pickle.dumps(z, protocol))


COPIERS = [copy.copy, copy.deepcopy, *map(pickled, range(pickle.HIGHEST_PROTOCOL + 1))]


class Titled:
    def heading(self):
        return self.title.upper()


class Board(Titled, ZSet):
    def __init__(self, title):
        super().__init__(ENTRIES, **OPTIONS)
        self.title = title


class Slotted(ZSet):
    __slots__ = ("title",)


class MoreSlotted(Slotted):
    __slots__ = ("__dict__", "__secret", "unset")


def options_of(z):
    return {name: getattr(z, name) for name in OPTIONS}


@pytest.mark.parametrize("name", CALLS)
def test_a_set_that_missed_init_is_an_empty_one(name):
    bare, empty = ZSet.__new__(ZSet), ZSet()
    assert outcome(CALLS[name](bare, Plain(str))) == outcome(CALLS[name](empty, Plain(str)))
    assert bare.serialize() == empty.serialize()


def test_a_second_init_replaces_entries_and_options():
    z = Plain(str).filled(300)
    view, iterator = z.items(), iter(z)
    next(iterator)
    z.__init__(ENTRIES, **OPTIONS)
    assert (list(view), options_of(z)) == (ENTRIES, OPTIONS)
    with pytest.raises(RuntimeError, match="changed"):
        next(iterator)


def test_an_iterator_notices_an_init_that_rebuilds_the_same_set():
    z = ZSet({"a": 1, "b": 2})
    iterator = iter(z)
    z.__init__({"a": 1, "b": 2})
    with pytest.raises(RuntimeError, match="changed"):
        next(iterator)


@pytest.mark.parametrize("container", [dict, iter])
@pytest.mark.parametrize("valid", [0, 5000])
def test_a_second_init_that_fails_changes_nothing(container, valid):
    z = ZSet(ENTRIES, **OPTIONS)
    entries = [(str(n), n) for n in range(valid)] + [("a", float("nan"))]
    with pytest.raises(ValueError, match=rf"NaN.*index {valid}\b"):
        z.__init__(container(entries))
    assert (list(z.items()), options_of(z)) == (ENTRIES, OPTIONS)


@pytest.mark.parametrize("view_type", VIEWS)
def test_views_and_iterators_come_only_from_a_set(view_type):
    for make in (
        view_type,
        lambda: view_type(ZSet()),
        lambda: view_type.__new__(view_type),
        lambda: object.__new__(view_type),
        lambda: type("Derived", (view_type,), {}),
    ):
        with pytest.raises(TypeError):
            make()


def test_methods_reject_an_object_of_another_type():
    for call in (
        lambda: object.__new__(ZSet),
        lambda: ZSet.add({}, "a", 1),
        lambda: ZSet.__dict__["deserialize"](dict, ZSet().serialize()),
        lambda: zset.ZSetKeys.__len__(ZSet()),
    ):
        with pytest.raises(TypeError):
            call()


def test_options_are_read_only():
    z = ZSet()
    for name in [*OPTIONS, "encoding", "anything_else"]:
        with pytest.raises(AttributeError):
            setattr(z, name, 1)
    assert list(options_of(z).values()) == [float, str, False, "member", 128, 64]


@pytest.mark.parametrize("copier", [ZSet.copy, *COPIERS])
def test_a_copy_keeps_options_and_order_and_stands_alone(copier):
    z = ZSet(ENTRIES, **OPTIONS)
    twin = copier(z)
    z.clear()
    assert (list(twin.items()), options_of(twin)) == (ENTRIES, OPTIONS)


def test_the_constructor_takes_only_entries_from_a_set():
    z = ZSet(ZSet({"a": 1, "b": 2}, scores=int, descending=True))
    assert (list(z), options_of(z)) == (["a", "b"], options_of(ZSet()))


@pytest.mark.parametrize("copier", COPIERS)
def test_a_subclass_is_copied_with_its_attributes(copier):
    twin = copier(Board("daily"))
    assert (type(twin), twin.heading(), list(twin.items())) == (Board, "DAILY", ENTRIES)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_subclass_is_copied_with_its_slots(copier):
    z = Slotted({"a": 1})
    z.title = "daily"
    assert (copier(z).title, copier(z)) == ("daily", {"a": 1})


@pytest.mark.parametrize("copier", COPIERS)
def test_inherited_private_and_unset_slots_are_copied_beside_a_dict(copier):
    z = MoreSlotted()
    z.title, z._MoreSlotted__secret, z.extra = "daily", 7, [1]
    twin = copier(z)
    assert (twin.title, twin._MoreSlotted__secret, vars(twin)) == ("daily", 7, {"extra": [1]})
    assert not hasattr(twin, "unset")


@pytest.mark.parametrize("copier", COPIERS[1:])
def test_a_deep_copy_keeps_a_cycle(copier):
    board = Board("daily")
    board.rivals = [board]
    twin = copier(board)
    assert twin.rivals[0] is twin is not board


def test_loading_returns_the_subclass_and_results_are_plain_sets():
    board = Board("daily")
    assert type(Board.deserialize(board.serialize())) is Board
    results = board.copy(), board.subset([]), zset.union([board]), zset.difference([board])
    assert {type(result) for result in results} == {ZSet}


def test_a_subclass_can_override_a_call():
    class Capped(ZSet):
        def __setitem__(self, member, score):
            super().__setitem__(member, min(score, 100))

    z = Capped()
    z["a"] = 500
    assert z == {"a": 100}


def test_a_weak_reference_dies_with_the_set_which_its_views_keep_alive():
    z, deaths = ZSet({"a": 1}), []
    reference = weakref.ref(z, deaths.append)
    iterator = iter(z.items())
    del z
    assert list(iterator) == [("a", 1)]
    assert reference() == {"a": 1}
    del iterator
    assert (reference(), deaths) == (None, [reference])


@pytest.mark.parametrize("hold", [ZSet.keys, ZSet.items, iter, lambda z: z])
def test_a_cycle_through_a_subclass_is_collected(hold):
    board = Board("daily")
    board.held = hold(board)
    reference = weakref.ref(board)
    del board
    gc.collect()
    assert reference() is None


def test_instances_release_their_references_to_their_types():
    def counts():
        gc.collect()
        return [sys.getrefcount(kind) for kind in (ZSet, Board, *VIEWS)]

    before = counts()
    for _ in range(100):
        for z in (ZSet(), Board("daily")):
            iter(z.keys()), z.values(), z.items(), z.copy(), z.deserialize(z.serialize())
    del z
    assert counts() == before


def test_a_second_copy_of_the_extension_has_its_own_types_and_can_be_collected():
    spec = importlib.util.find_spec("zset._zset")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    z = module.ZSet({"a": 1})
    assert not isinstance(z, ZSet)
    reference = weakref.ref(module)
    del module
    gc.collect()
    assert (z.add("b", 2, nx=True), z.keys()[:]) == (zset.Outcome.ADDED, ["a", "b"])
    del z
    gc.collect()
    assert reference() is None


def test_generics():
    alias = ZSet[str, float]
    assert (typing.get_origin(alias), typing.get_args(alias)) == (ZSet, (str, float))
    assert alias({"a": 1}) == {"a": 1}
    assert typing.get_origin(zset.ZSetItems[str, int]) is zset.ZSetItems

    class Scores(ZSet[str, int]):
        pass

    assert Scores({"a": 1}, scores=int).incr("a") == 2
