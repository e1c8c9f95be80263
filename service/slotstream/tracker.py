"""Tracking in process, with no server."""

from pathlib import Path

from slotstream.blocking import BlockingCalls
from slotstream.calls import Calls
from slotstream.inference.engine import Device
from slotstream.messages import SessionRequest, TrackRequest
from slotstream.replies import ModelInfo, Reply, TrackReply
from slotstream.sessions import open_store
from slotstream.stream import Line
from slotstream.tracking.catalog import DEFAULT_MODEL, Catalog
from slotstream.tracking.core import DEFAULT_TTL, Core, DraftLine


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
        catalog = Catalog(model, _path(models), device, _path(values_file))
        super().__init__(_Local(Core(catalog, open_store(None, _path(data_dir)), ttl_seconds, on_loop=False)))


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
        catalog = Catalog(model, _path(models), device, _path(values_file))
        super().__init__(Core(catalog, open_store(redis_url, _path(data_dir)), ttl_seconds))


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path)
