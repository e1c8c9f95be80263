"""Real server and Redis processes on loopback, for tests and benchmarks."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import redis
from prometheus_client.parser import text_string_to_metric_families
from redis.backoff import NoBackoff
from redis.retry import Retry

_given_out = set()


def free_port():
    """Below the ports of outgoing connections, so it is still free when a server restarts on it."""
    while True:
        port = random.SystemRandom().randrange(12_000, 22_000)
        try:
            # A cluster node also listens 10,000 higher.
            with (
                socket.create_server(("127.0.0.1", port)),
                socket.create_server(("127.0.0.1", port + 10_000)),
            ):
                pass
        except OSError:
            continue
        if port not in _given_out:
            _given_out.add(port)
            return port


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def environment(**settings):
    """This process' environment, without the developer's own settings."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("SLOTSTREAM_")}
    return own | {f"SLOTSTREAM_{name.upper()}": str(value) for name, value in settings.items()}


class _Process:
    def __init__(self, folder):
        self.port = free_port()
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.process, self.command, self.env = None, [], None
        self._log = self.folder / f"{self.port}.log"

    def launch(self):
        with self._log.open("ab") as log:
            # A group of its own, so that kill() reaches its workers too.
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=self.env, cwd=self.folder, start_new_session=True
            )
        return self

    def wait(self):
        wait_for(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, self.log()
        return self

    def start(self):
        return self.launch().wait()

    def kill(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def log(self):
        return self._log.read_text()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()


class RedisServer(_Process):
    """`lines` are lines of redis.conf, in which {port} stands for its port."""

    def __init__(self, folder, *lines, sentinel=False, **client_options):
        super().__init__(folder)
        base = ["port {port}", "bind 127.0.0.1", *([] if sentinel else ['save ""'])]
        config = self.folder / "redis.conf"
        config.write_text("\n".join([*base, *lines]).replace("{port}", str(self.port)) + "\n")
        self.command = ["redis-server", str(config), *(["--sentinel"] if sentinel else [])]
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"redis://{self.address}"
        self.client = redis.Redis(
            "127.0.0.1", self.port, retry=Retry(NoBackoff(), 0), protocol=2, **client_options
        )

    def answers(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False

    def kill(self):
        super().kill()
        self.client.connection_pool.disconnect()


class Server(_Process):
    """`slotstream serve`, with any settings by name. Servers with one folder share its embedded store."""

    def __init__(self, folder, **settings):
        super().__init__(folder)
        self.command = [sys.executable, "-m", "slotstream", "serve", "--port", str(self.port)]
        # A busy machine must not look like a stalled store.
        defaults = {"data_dir": self.folder / "data", "device": "cpu", "store_timeout": 10}
        self.env = environment(**defaults | settings) | {"TMPDIR": str(self.folder)}
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def answers(self):
        try:
            return self.http.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def turn(self, session, user, **fields):
        return self.http.post(f"/v1/sessions/{session}/turns", json={"user": user, **fields})

    def socket_url(self, session):
        return f"ws://127.0.0.1:{self.port}/v1/sessions/{session}/stream"

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def __exit__(self, *_):
        self.kill()
        self.http.close()
