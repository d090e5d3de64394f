"""The sets in Redis have ZSet's calls, in their code and in their stubs."""

import ast
import inspect
from importlib.resources import files

import pytest
import redis.asyncio
from zset import ZSet, ZSetLike
from zset.redis import AsyncRedisZSet, RedisZSet

LOCAL = {"check", "clock", "encoding", "memory_usage", "listpack_entries", "listpack_value"}
LOCAL |= {"close", "deserialize", "from_arrays", "load", "open", "path", "sync"}
REMOTE = {"download", "expire", "upload"}


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(stub, name):
    tree = ast.parse((files("zset") / stub).read_text(encoding="utf-8"))
    (cls,) = (node for node in tree.body if getattr(node, "name", None) == name)
    return public(getattr(node, "name", None) or node.target.id for node in cls.body)


def test_the_protocol_is_all_that_both_have(client):
    shared = public(dir(ZSet)) - LOCAL
    assert declared("_like.pyi", "ZSetLike") == shared == public(dir(RedisZSet)) - REMOTE
    assert declared("redis/_blocking.pyi", "RedisZSet") >= REMOTE
    assert isinstance(ZSet(), ZSetLike)
    assert isinstance(RedisZSet(client, "board"), ZSetLike)
    assert not isinstance({}, ZSetLike)


def test_the_async_set_awaits_every_call(client):
    in_place_of_operators = {"size", "contains", "range_by_rank", "remove_by_rank"}
    names = public(dir(RedisZSet)) - {"keys", "values", "items"} | in_place_of_operators
    assert public(dir(AsyncRedisZSet)) == names == declared("redis/_async.pyi", "AsyncRedisZSet")
    for name in names:
        if inspect.isfunction(method := getattr(AsyncRedisZSet, name)):
            assert inspect.iscoroutinefunction(method), name
    with pytest.raises(TypeError, match=r"redis\.asyncio\.Redis"):
        AsyncRedisZSet(client, "board")
    board = AsyncRedisZSet(redis.asyncio.Redis(unix_socket_path="unused"), "board")
    assert not isinstance(board, ZSetLike)
    for use in len, iter, lambda z: "tom" in z:
        with pytest.raises(TypeError):
            use(board)
