"""The ASGI application."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from slotstream.api.endpoint import Endpoint
from slotstream.api.guard import Guard
from slotstream.api.openapi import add_routes
from slotstream.api.playground import add_playground
from slotstream.api.problems import response_for, routing_problem
from slotstream.api.routes import SESSION, Route, Routes
from slotstream.api.socket import Sockets
from slotstream.errors import StoreUnavailable, Unavailable
from slotstream.sessions import open_store
from slotstream.settings import Settings
from slotstream.tracking.catalog import Catalog
from slotstream.tracking.core import Core

log = logging.getLogger("slotstream")


class _App(FastAPI):
    table: list[Route]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Route on the path as it was sent, so that a %2F stays inside its session id.
        if raw_path := scope.get("raw_path"):
            scope["path"] = raw_path.decode("latin-1")
        await super().__call__(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        return add_routes(super().openapi(), self.table)


def create_app(settings: Settings) -> FastAPI:
    """Loads and warms every model, so the application is ready as soon as it listens."""
    guard = Guard(settings)
    core = _open_core(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with suppress(StoreUnavailable):
            await core.check()
        yield
        await core.close()

    app = _App(
        title="slotstream",
        summary="An online dialogue-state tracker. Streaming is at `WS /v1/sessions/{id}/stream`.",
        version=version("slotstream"),
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: routing_problem},
        # Spans would carry session ids, which are often phone numbers.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.table = Routes(core).table()
    for route in app.table:
        endpoint = Endpoint(route.name, route.handle, route.max_body, guard, core.metrics)
        app.router.add_route(route.path, endpoint, [route.method], route.name)  # type: ignore[arg-type]
    # FastAPI's own routes for /docs go last, so that a turn is the first one tried.
    app.router.routes.sort(key=lambda route: not getattr(route, "path", "").startswith("/v1"))
    app.router.add_websocket_route(
        f"{SESSION}/stream", Sockets(core, guard, settings.stream_idle_seconds).serve
    )
    _add_probes(app, core)
    add_playground(app)
    return app


def _open_core(settings: Settings) -> Core:
    catalog = Catalog(settings.default_model, settings.models, settings.device, settings.values_file)
    url = settings.redis_url.get_secret_value() if settings.redis_url else None
    store = open_store(url, settings.data_dir, settings.store_timeout)
    core = Core(
        catalog, store, settings.ttl_seconds, max_batch=settings.max_batch, max_queue=settings.max_queue
    )
    for name in catalog.names:
        engine = catalog.engine(name)
        engine.warm_up()
        core.metrics.serve_model(name, engine.bundle.fingerprint, engine.device)
    default = catalog.engine(catalog.default)
    log.info("Models: %s. The default is %s.", ", ".join(catalog.names), catalog.default)
    log.info("Device: %s (%s)", default.device, default.device_reason)
    log.info("Sessions are in %s.", "Redis" if url else settings.data_dir)
    return core


def _add_probes(app: FastAPI, core: Core) -> None:
    app.state.draining = False

    @app.get("/healthz", operation_id="healthz", summary="Liveness: the process answers")
    async def healthz() -> Response:
        return Response(b'{"status":"alive"}', media_type="application/json")

    @app.get(
        "/readyz",
        operation_id="readyz",
        summary="Readiness: the models are warm and the store takes writes",
        responses={503: {"description": "The store is not available, or the server is shutting down."}},
    )
    async def readyz() -> Response:
        if app.state.draining:
            return response_for(Unavailable("This server is shutting down."))
        try:
            await core.check()
        except StoreUnavailable as error:
            return response_for(error)
        return Response(f'{{"status":"ready","store":"{core.store.name}"}}', media_type="application/json")

    @app.get("/metrics", operation_id="metrics", summary="Prometheus metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(core.metrics.render(), media_type=CONTENT_TYPE_LATEST)
