import os
import shutil
import signal
import uuid

import pytest
from hypothesis import settings

from tests.servers import RedisServer, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# As Ctrl-C does, so that a run that is cut short still stops the servers that it started.
signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def needs_redis():
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("REDIS IS NOT TESTED: install redis-server")


@pytest.fixture(scope="session")
def redis_server(needs_redis, tmp_path_factory):
    """Shared by all tests, so use sessions of your own and leave it running."""
    with RedisServer(tmp_path_factory.mktemp("redis")) as redis:
        yield redis


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A shared server on the embedded store, without keys."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def replicas(redis_server, tmp_path_factory):
    """Two shared servers on one Redis."""
    folder = tmp_path_factory.mktemp("replicas")
    with Server(folder, redis_url=redis_server.url) as one, Server(folder, redis_url=redis_server.url) as two:
        yield one, two


@pytest.fixture
def session():
    return uuid.uuid4().hex
