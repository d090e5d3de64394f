import pytest
import redis


@pytest.fixture
def client(redis_socket):
    with redis.Redis(unix_socket_path=redis_socket) as client:
        client.flushdb()
        yield client


@pytest.fixture(params=[False, True], ids=["blocking", "asyncio"])
def is_async(request):
    return request.param


@pytest.fixture(
    params=[{}, {"scores": int, "ties": "arrival", "payloads": str, "ttl": 3600}],
    ids=["plain", "encoded"],
)
def options(request):
    """Those of a set in each layout."""
    return request.param
