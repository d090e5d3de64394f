import pytest
from redis_server import redis_server


@pytest.fixture(scope="session")
def redis_socket():
    """The Unix socket of a Redis server that the whole session shares."""
    with redis_server() as path:
        yield path
