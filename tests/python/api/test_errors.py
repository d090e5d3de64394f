"""Each mistake gets the right type of error, and a message that names its cause."""

import re

import pytest
from mistakes import MISTAKES, fresh_sets
from zset import ZSet


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.source)
def test_a_mistake_is_named_and_changes_nothing(mistake):
    sets = fresh_sets()
    with pytest.raises(mistake.error, match=re.escape(mistake.words)):
        mistake.make(sets)
    assert [z.serialize() for z in sets.values()] == [z.serialize() for z in fresh_sets().values()]


def test_one_nan_in_a_long_batch_is_found():
    entries = [(n, float("nan") if n == 76_543 else n) for n in range(100_000)]
    z = ZSet(members=int)
    for add in (z.add_many, z.update, lambda items: ZSet(items, members=int)):
        for container in (list, iter):
            with pytest.raises(ValueError, match=r"NaN.* \(at index 76543\)$"):
                add(container(entries))
    assert not z


def test_an_exception_of_the_callers_own_type_keeps_its_arguments():
    class Custom(ValueError):
        pass

    class Score:
        def __float__(self):
            raise Custom("mine", 7)

    with pytest.raises(Custom) as raised:
        ZSet({"a": Score()})
    assert raised.value.args == ("mine", 7)


def test_a_member_past_the_size_limit():
    z, member = ZSet(members=bytes), bytes(2**29 + 1)
    with pytest.raises(ValueError, match="512 MiB"):
        z[member] = 1
    assert member not in z
    assert z.get_many([member]) == [None]


@pytest.mark.parametrize("attribute", ["items", "keys"])
def test_an_error_in_looking_at_a_mapping_is_not_hidden(attribute):
    broken = type("Broken", (list,), {attribute: property(lambda _: 1 / 0)})
    with pytest.raises(ZeroDivisionError):
        ZSet(broken())
