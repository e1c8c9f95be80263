"""Runs a deployment's Redis command and server settings as local processes."""

from contextlib import contextmanager

from tests.deploy.dockerfile import stages, variables
from tests.servers import RedisServer, Server, wait_for


@contextmanager
def rehearse(folder, redis_command, settings, redis_host, key, password=None):
    """Checks that a key is needed, and that a turn outlives a killed Redis. Yields the server meanwhile."""
    redis = RedisServer(folder / "redis", password=password)
    redis.command += redis_command[1:]
    server = Server(folder / "server")
    of_image = {name: value for name, value in variables(stages()["cpu"]).items() if "SLOTSTREAM" in name}
    server.env |= of_image | settings | {"SLOTSTREAM_HOST": "127.0.0.1"}
    url = settings["SLOTSTREAM_REDIS_URL"]
    assert url.endswith((f"/{redis_host}:6379", f"@{redis_host}:6379"))
    server.env["SLOTSTREAM_REDIS_URL"] = url.replace(f"{redis_host}:6379", redis.address)
    with redis, server:
        assert redis.client.config_get("maxmemory-policy") == {"maxmemory-policy": "noeviction"}
        assert server.turn("a", "").status_code == 401
        server.http.headers["Authorization"] = f"Bearer {key}"
        assert server.turn("a", "I want thai food").is_success
        redis.kill()
        redis.start()
        assert wait_for(lambda: server.http.get("/v1/sessions/a").json().get("state")) == {"food": "thai"}
        yield server
