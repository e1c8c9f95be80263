import pytest

from slotstream import Tracker
from tests.servers import RedisServer
from tests.service.topologies import redis_cluster


@pytest.fixture(scope="session")
def tracker():
    with Tracker(device="cpu") as shared:
        yield shared


@pytest.fixture(scope="session")
def cluster(needs_redis, tmp_path_factory):
    with redis_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def own_redis(needs_redis, tmp_path):
    """A Redis that the test may break."""
    with RedisServer(tmp_path / "redis", "appendonly yes") as redis:
        yield redis
