"""`slotstream serve`."""

import argparse
import gc
import logging
import os
import signal
import sys
import tempfile
from functools import partial
from types import FrameType
from typing import Any, get_args

import uvicorn
from fastapi import FastAPI
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from slotstream.api.app import create_app
from slotstream.api.endpoint import MAX_BODY
from slotstream.api.guard import Guard
from slotstream.errors import SlotstreamError
from slotstream.inference.engine import Device
from slotstream.metrics import SHARED_FOLDER
from slotstream.settings import Settings, flag


class _NoConnections(logging.Filter):
    """Uvicorn logs each WebSocket's path, and so its session id, even with the access log off."""

    def filter(self, record: logging.LogRecord) -> bool:
        return '"WebSocket ' not in str(record.msg) and not str(record.msg).startswith("connection ")


_LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "filters": {"private": {"()": _NoConnections}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["private"]}},
    "loggers": {name: {"handlers": ["stderr"], "level": "INFO"} for name in ("slotstream", "uvicorn")},
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slotstream serve",
        description="Serve the HTTP and streaming API.",
        epilog="Each option is also an environment variable: --redis-url is SLOTSTREAM_REDIS_URL."
        " SLOTSTREAM_API_KEYS, a comma-separated list of `key` or `tenant:key`, turns on bearer keys.",
        argument_default=argparse.SUPPRESS,
    )
    for name, field in Settings.model_fields.items():
        if field.annotation is bool:
            parser.add_argument(flag(name), action="store_true", help=field.description)
        elif field.description:
            default = f" (default: {field.default})".replace("%", "%%") if field.default else ""
            choices = get_args(Device) if name == "device" else None
            # As `chat` and `track` spell it. Without this it would be read as short for --models.
            flags = (flag(name), "--model") if name == "default_model" else (flag(name),)
            parser.add_argument(*flags, choices=choices, help=field.description + default)
    return parser


def _report_draining(app: FastAPI) -> None:
    """Uvicorn does not tell an application of SIGTERM until it has stopped serving."""
    stop = signal.getsignal(signal.SIGTERM)
    assert callable(stop)

    def drain(number: int, frame: FrameType | None) -> None:
        app.state.draining = True
        stop(number, frame)

    signal.signal(signal.SIGTERM, drain)


def _worker(settings: Settings) -> FastAPI:
    try:
        app = create_app(settings)
    except SlotstreamError as error:
        print(f"slotstream serve: {error}", file=sys.stderr)
        # Any other status would have the parent start this worker again and again.
        sys.exit(STARTUP_FAILURE)
    _report_draining(app)
    # A thread that tracks in bulk gives the event loop its turn this often, not every 5 ms.
    sys.setswitchinterval(0.0005)
    # Full collections would otherwise walk every loaded module and vocabulary, in the middle of a turn.
    gc.freeze()
    return app


def main(argv: list[str]) -> None:
    settings = Settings.load(**vars(_parser().parse_args(argv)))
    # Refuses an open address before anything listens on it.
    Guard(settings)
    config = uvicorn.Config(
        partial(_worker, settings),
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        lifespan="on",
        log_config=_LOGGING,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_BODY,
        # Messages are small, and with compression one read could unpack to a thousand times its size.
        ws_per_message_deflate=False,
        # Longer than a load balancer's usual 60 s, so that it is never the one to find a connection closed.
        timeout_keep_alive=75,
        timeout_lame_duck=settings.drain_delay,
        timeout_graceful_shutdown=settings.drain_seconds,
        timeout_worker_healthcheck=30,
    )
    if settings.workers == 1:
        uvicorn.Server(config).run()
        return
    with tempfile.TemporaryDirectory(prefix="slotstream-metrics-") as folder:
        os.environ[SHARED_FOLDER] = folder
        workers = Multiprocess(config, [config.bind_socket()])
        workers.run()
    if any(process.exitcode == STARTUP_FAILURE for process in workers.processes):
        sys.exit(STARTUP_FAILURE)
