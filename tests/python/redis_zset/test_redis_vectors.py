"""The conformance vectors' fourth runner: every vector that Redis can hold, on RedisZSet."""

import pytest
import redis
import zset
from conformance.runner import ALGEBRA, Runner
from conformance.vectors import load_vectors
from zset.redis import RedisZSet


def applies(vector):
    return not (
        vector.options & {"scores=integer", "ties=arrival"}
        or not all(step.is_plain for step in vector.steps)
        or vector.calls & (ALGEBRA | {"decode"})
        or any(step.error == "CHANGED" for step in vector.steps)  # a loop sees no later write
    )


VECTORS = list(filter(applies, load_vectors()))


def test_vectors_apply():
    assert {"add", "range_by_lex", "page", "geo_search"} <= set().union(*(v.calls for v in VECTORS))


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector.name)
def test_vector(redis_socket, vector):
    with redis.Redis(unix_socket_path=redis_socket) as client:
        client.flushdb()
        keys = (f"vector:{number}" for number in range(len(vector.steps)))

        def make_set(listpack_entries=None, listpack_value=None, **options):
            return RedisZSet(client, next(keys), **options)  # the encoding is the server's affair

        runner = Runner(make_set, zset)
        for step in vector.steps:
            if step.call != "encoding":
                runner.verify(step)
