import pytest
from redis_clients import connect
from redis_server import redis_cluster, redis_server


@pytest.fixture(scope="session")
def redis_socket():
    """The Unix socket of a Redis server that the whole session shares."""
    with redis_server() as path:
        yield path


@pytest.fixture(scope="session")
def cluster_url():
    """A node of a cluster of three that the whole session shares."""
    with redis_cluster() as url:
        yield url


@pytest.fixture(params=["server", "cluster"])
def redis_url(request, redis_socket):
    """Each of those two, emptied, for redis_clients.connect."""
    is_cluster = request.param == "cluster"
    url = request.getfixturevalue("cluster_url") if is_cluster else f"unix://{redis_socket}"
    with connect(url) as client:
        client.flushall()
    return url
