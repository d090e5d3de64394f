"""Arrays of NumPy and pandas, into and out of a set in Redis."""

import numpy
import pytest
from zset.redis import RedisZSet

BIG = 2**60 + 1


def test_ids_that_pandas_made_floats_are_integers(client, options):
    board = RedisZSet(client, "board", members=int, **options)
    ids = pytest.importorskip("pandas").Series([7, None, 8])
    with pytest.raises(ValueError, match=r"null.*index 1"):
        board.add_many(ids, [1, 2, 3])
    ids = ids.dropna()
    assert board.add_many(ids, [1, 2]) == (2, 0)
    board.incr_many(ids, 10)
    assert board == {7: 11, 8: 12}
    assert board.geo_add_many(ids, [0, 1], [0, 1]) == (0, 2)
    assert board.discard_many(ids) == 2


@pytest.mark.parametrize("dtype", ["int64", [("points", "int64"), ("time", "float32")]], ids=str)
def test_several_fields_come_in_one_array(client, dtype):
    board = RedisZSet(client, "board", scores=(int, float))
    scores = numpy.array([(BIG, 2), (3, 4)], dtype)
    board.add_many(["a", "b"], scores)
    board.incr_many(["b", "c"], scores)
    assert board == {"a": (BIG, 2), "b": (BIG + 3, 6), "c": (3, 4)}
    with pytest.raises(TypeError, match="scores must"):
        RedisZSet(client, "single").add_many(["a", "b"], scores)


def test_a_view_becomes_an_exact_array(client):
    board = RedisZSet(client, "board", scores=(int, float), descending=True, ttl=60)
    board.update({"a\0": (BIG, 0.5), "b": (1, 2)})
    assert numpy.asarray(board.keys()).tolist() == ["a\0", "b"]
    assert numpy.asarray(board.values(reverse=True)).tolist() == [(1, 2), (BIG, 0.5)]
