"""Each mistake gets the right type of error, and a message that names its cause."""

import re
from decimal import Decimal
from fractions import Fraction

import pytest
import zset
from zset import ZSet

TABLE = {
    TypeError: {
        "ZSet({}, {})": "at most 1 positional",
        "ZSet(items={})": "'items'",
        "ZSet(ties=1)": "ties must be a str, not int",
        "ZSet(listpack_entries=1.5)": "listpack_entries must be an int, not float",
        "ZSet(5)": "not iterable",
        "ZSet([5])": "a (member, score) pair, not int",
        "ZSet({1: 1})": "members=str, so a member cannot be int",
        "z[b'a'] = 1": "members=str, so a member cannot be bytes",
        "z[2**70] = 1": "members=str, so a member cannot be int",
        "del z[None]": "members=str, so a member cannot be NoneType",
        "z.pop(1, 0)": "members=str",
        "z.discard(1)": "members=str",
        "z.rank(1)": "members=str",
        "z.around(1, 1)": "members=str",
        "z.subset(['a', 1])": "members=str",
        "z.range_by_lex(prefix=b'a')": "members=str",
        "z.geo_distance('a', 1)": "members=str",
        "z.geo_search(member=1, radius=1)": "members=str",
        "z.update([('c', 1), (1, 1)])": "members=str",
        "whole['7'] = 1": "members=int, so a member cannot be str",
        "whole[7.0] = 1": "members=int, so a member cannot be float",
        "z['a'] = '1'": "expected a number, not str",
        "z['a'] = None": "expected a number, not NoneType",
        "z.incr('a', 1j)": "expected a number, not complex",
        "z.setdefault('c')": "default must be a number",
        "z.add('a')": "add() is missing the argument 'score'",
        "z.add('a', 1, True)": "add() takes at most 2 positional arguments (3 given)",
        "z.add('a', 1, member='b')": "multiple values for argument 'member'",
        "z.add('a', 1, reverse=True)": "unexpected keyword argument 'reverse'",
        "z.pop_by_score(offset=1)": "unexpected keyword argument 'offset'",
        "z.range_by_score(1)": "both bounds by position, or one as min= or max=",
        "z.remove_by_lex('a')": "both bounds by position",
        "z.range_by_score('1', '2')": "expected a number, not str",
        "z.range_by_score(limit=1.0)": "limit must be an int, not float",
        "z.get_many('ab')": "an iterable of members, not one str",
        "z.page(1, after=b'')": "cursor must be a str, not bytes",
        "z.sample(1, seed='s')": "seed must be an int, not str",
        "z[0:10]": "z.items()[0:10]",
        "del z[0:10]": "z.items()[0:10]",
        "z.rank('a', shared='dense')": "shared must be True or False, not str",
        "z.keys(reverse=[])": "reverse must be True or False, not list",
        "ZSet(descending='false')": "descending must be True or False, not str",
        "ZSet(descending=(False,))": "descending must be True or False, not tuple",
        "z[7] = 1": "cannot be int: convert it to str, or make the set with members=int",
        "z.add_many([('c', 1), (7, 1)])": "members=int (at index 1)",
        "z.update({'c': 1, 'd': 2, 'e': '3'})": "not str (at index 2)",
        "z.update(['ab'])": "a (member, score) pair, not str (at index 0)",
        "z.subset(['a', 'b', None])": "(at index 2)",
        "z.update(whole)": "this set has members=str, and the other has members=int",
        "ZSet(whole)": "this set has members=str, and the other has members=int",
        "z.count_by_score(0, '1')": "not str (for max)",
        "z.geo_add('a', lon=1, lat='2')": "not str (for lat)",
        "z.geo_search(polygon=[(0, 0), (1, None)])": "(for lat) (at index 1 of polygon)",
        "zset.union([z, z], weights=[1, '2'])": "not str (at index 1 of weights)",
        "zset.union([z, z, 1])": "not int (at index 2)",
        "whole.range_by_lex(prefix=7)": "no prefix: use min and max",
        "ZSet.from_arrays(members=['a'], scores=[1])": "two arrays by position",
        "ZSet.from_arrays('ab', [1, 2])": "an iterable of members, not one str",
        "ZSet.from_arrays([1], [1])": "members=int (at index 0)",
        "ZSet.from_arrays([], [], order=1)": "'order'",
        "z.keys()['a']": "an int or a slice, not str",
        "z.values()[0] = 1": "cannot be assigned to",
        "z.geo_add('a', 1, 2)": "at most 1 positional",
        "z.geo_add('a', lon=1)": "missing the argument 'lat'",
        "z.geo_search(polygon=[1, 2, 3])": "a (lon, lat) pair, not int",
        "z.save(None)": "os.PathLike",
        "ZSet.deserialize('text')": "bytes-like",
        "zset.union(z)": "an iterable of sets, not one ZSet",
        "zset.union([z, {}])": "must be a ZSet, not dict",
        "zset.union([z, whole])": "differ in their members or scores option",
        "hash(z)": "unhashable",
        "z < z": "not supported",
    },
    ValueError: {
        "ZSet(scores=str)": "scores must be float or int, not <class 'str'>",
        "ZSet(members='str')": "members must be str, bytes or int, not 'str'",
        "ZSet(ties='first')": "ties must be one of 'member', 'arrival', not 'first'",
        "ZSet(listpack_value=-1)": "listpack_value must not be negative",
        "ZSet(listpack_entries=2**31)": "listpack_entries must be below 2**31",
        "z.update([('c', 1), ('d', 1, 2)])": "a (member, score) pair, not 3 values",
        "z.update(c=1, d=float('nan'))": "NaN",
        "z['a'] = Decimal('NaN')": "NaN",
        "z['a'] = 2**53 + 1": "scores=int",
        "z['a'] = Fraction(2**53 + 1)": "scores=int",
        "z['\\ud800'] = 1": "surrogates not allowed",
        "whole[7] = 1.5": "whole numbers",
        "whole[7] = Decimal('1.00000000000000000001')": "whole numbers",
        "zset.union([whole], weights=[Fraction(10**30 + 1, 10**30)])": "whole numbers",
        "z.add('a', 1, nx=True, gt=True)": "nx excludes",
        "z.add_many([], gt=True, lt=True)": "gt excludes lt",
        "z.range_by_score(offset=-1)": "offset must not be negative",
        "z.pop_by_score(limit=-10**30)": "limit must not be negative",
        "z.trim(-1)": "size must not be negative",
        "z.around('a', -1)": "each_side must not be negative",
        "z.sample(-1)": "count must not be negative",
        "z.range_by_lex(min='a', prefix='a')": "not both",
        "z.count_by_lex()": "all scores to be equal",
        "z.add_many([('c', 1), ('d', 2**53 + 1)])": "scores=int (at index 1)",
        "z.add_many([('c', 1), ('\\ud800', 1)])": "surrogates not allowed (at index 1)",
        "whole.update({1: 1, 2: 1.5})": "scores=float (at index 1)",
        "whole.update({1: 1, 2: 2, 3: Decimal('1e-400')})": "scores=float (at index 2)",
        "ZSet(ZSet({'a': 1, 'b': 1.5}), scores=int)": "scores=float (at index 1)",
        "ZSet(ties='arrival').count_by_lex()": "ties='member'",
        "ZSet.from_arrays(['a', 'b'], [1])": "so one is missing (at index 1)",
        "ZSet.from_arrays(['a', None], [1, 2])": "members has a null or a NaN (at index 1)",
        "z.page(0)": "at least 1",
        "z.page(1, after='')": "cursor is damaged",
        "z.page(1, after='мост')": "cursor is damaged",
        "z.page(1, after=z.page(1)[1], reverse=True)": "other direction",
        "del z.keys()[::0]": "step cannot be zero",
        "z.geo_add('a', lon=0, lat=86)": "coordinates out of range",
        "z.geo_distance('a', 'b', unit='yd')": "m, km, mi or ft",
        "z.geo_search(lon=1, radius=1)": "both lon and lat",
        "z.geo_search(member='a', width=1)": "both width and height",
        "z.geo_search(member='a', radius=1, width=1, height=1)": "one shape",
        "z.geo_search(member='a')": "a shape, or a limit",
        "z.geo_search(radius=1)": "one centre",
        "z.geo_search(polygon=[(0, 0), (1, 1)])": "three points",
        "zset.union([])": "no input sets",
        "zset.union([z], weights=[1, 2])": "2 weights for 1 sets",
        "zset.union([z], aggregate='avg')": "'sum', 'min', 'max', 'count', not 'avg'",
        "z.save('a\\0b')": "null",
        "ZSet.deserialize(b'plain text, which is no snapshot')": "not a libzset snapshot",
        "ZSet.deserialize(z.serialize()[:-1])": "truncated",
        "ZSet.deserialize(z.serialize()[:-8] + bytes(8))": "damaged",
        "ZSet.deserialize(z.serialize(), members=int)": "members=str cannot load as int",
        "ZSet.deserialize(whole.serialize(), members=bytes)": "members=int cannot load as bytes",
    },
    OverflowError: {
        "whole[2**63] = 1": "64 bits",
        "whole.update({-2**63 - 1: 1})": "64 bits",
        "whole[7] = 2**63": "64 bits",
        "whole[7] = 1e19": "64 bits",
        "whole[7] = Decimal(2**63 + 1)": "64 bits",
        "whole.add_many([(1, 1), (2, 2**63)])": "64 bits (at index 1)",
        "whole.incr(7, 2**63 - 1)": "64 bits",
        "z.count_by_score(0, 2**64)": "64 bits",
    },
    KeyError: {
        "z['c']": "'c'",
        "z[1, 2]": "(1, 2)",
        "del z['c']": "'c'",
        "z.pop('c')": "'c'",
        "z.geo_search(member='c', radius=1)": "'c'",
        "ZSet().pop_min()": "empty",
        "ZSet().popitem()": "empty",
    },
    IndexError: {
        "z.keys()[2]": "rank out of range",
        "z.items()[-10**30]": "rank out of range",
        "del z.values()[-3]": "rank out of range",
    },
}


def fresh_sets():
    return {"z": ZSet({"a": 1, "b": 2}), "whole": ZSet({7: 1}, members=int, scores=int)}


class Mistake:
    def __init__(self, source, error, words):
        self.source, self.error, self.words = source, error, words
        self.code = compile(source, "<mistake>", "exec")

    def make(self, sets=None):
        names = {"zset": zset, "ZSet": ZSet, "Decimal": Decimal, "Fraction": Fraction}
        exec(self.code, names, sets or fresh_sets())


MISTAKES = [
    Mistake(source, error, words) for error, rows in TABLE.items() for source, words in rows.items()
]


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.source)
def test_a_mistake_is_named_and_changes_nothing(mistake):
    sets = fresh_sets()
    with pytest.raises(mistake.error, match=re.escape(mistake.words)):
        mistake.make(sets)
    assert sets == fresh_sets()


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
