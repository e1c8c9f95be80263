"""Tracking in process, with no server."""

from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from slotstream.blocking import BlockingCalls
from slotstream.calls import Calls
from slotstream.errors import InvalidSettings
from slotstream.files import UserPath
from slotstream.inference.engine import Device
from slotstream.messages import MAX_TTL, SessionRequest, TrackRequest, explain
from slotstream.replies import ModelInfo, Reply, TrackReply
from slotstream.sessions import open_store
from slotstream.stream import Line
from slotstream.tracking.catalog import DEFAULT_MODEL, Catalog
from slotstream.tracking.core import DEFAULT_TTL, Core
from slotstream.tracking.drafts import DraftLine


class _Local(Calls):
    def __init__(self, core: Core) -> None:
        self._core = core

    async def models(self) -> list[ModelInfo]:
        return [self._core.catalog.info(name) for name in self._core.catalog.names]

    async def close(self) -> None:
        await self._core.close()

    async def _submit(self, session_id: str, request: SessionRequest, detail: bool) -> Reply | None:
        return await self._core.submit(session_id, request, detail)

    async def _track(self, request: TrackRequest) -> TrackReply:
        return await self._core.track(request)

    def _line(self, session_id: str, detail: bool) -> Line:
        return DraftLine(self._core, session_id, detail)


class Tracker(BlockingCalls):
    """Safe to share between threads, and quick enough to call from a coroutine.

    `model` is the default for new sessions: a name, or a bundle's folder. Sessions live in memory or, with
    `data_dir`, in a file that other processes may share.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        models: str | Path | None = None,
        values_file: str | Path | None = None,
        device: Device = "auto",
        data_dir: str | Path | None = None,
        ttl_seconds: int = DEFAULT_TTL,
    ) -> None:
        options = _options(
            models=models, values_file=values_file, device=device, data_dir=data_dir, ttl_seconds=ttl_seconds
        )
        super().__init__(_Local(_open(model, options, None, on_loop=False)))


class AsyncTracker(_Local):
    """Tracker for one event loop. It batches concurrent turns, and can keep its sessions in Redis."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        models: str | Path | None = None,
        values_file: str | Path | None = None,
        device: Device = "auto",
        data_dir: str | Path | None = None,
        redis_url: str | None = None,
        ttl_seconds: int = DEFAULT_TTL,
    ) -> None:
        options = _options(
            models=models, values_file=values_file, device=device, data_dir=data_dir, ttl_seconds=ttl_seconds
        )
        super().__init__(_open(model, options, redis_url, on_loop=True))


class _Options(BaseModel):
    models: UserPath | None
    values_file: UserPath | None
    device: Device
    data_dir: UserPath | None
    ttl_seconds: int = Field(ge=1, le=MAX_TTL)


def _options(**given: object) -> _Options:
    try:
        return _Options.model_validate(given)
    except ValidationError as error:
        raise InvalidSettings(str(explain(error))) from None


def _open(model: str | Path, options: _Options, redis_url: str | None, on_loop: bool) -> Core:
    catalog = Catalog(model, options.models, options.device, options.values_file)
    return Core(catalog, open_store(redis_url, options.data_dir), options.ttl_seconds, on_loop=on_loop)
