"""An online dialogue-state tracker."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slotstream.blocking import Stream
    from slotstream.client import AsyncClient, Client
    from slotstream.errors import SlotstreamError
    from slotstream.replies import Reply
    from slotstream.stream import AsyncStream
    from slotstream.tracker import AsyncTracker, Tracker

__all__ = [
    "AsyncClient",
    "AsyncStream",
    "AsyncTracker",
    "Client",
    "Reply",
    "SlotstreamError",
    "Stream",
    "Tracker",
]

# Loaded at first use, so that the engine, a client and the training code each import only what they need.
_MODULES = {
    "AsyncClient": "client",
    "AsyncStream": "stream",
    "AsyncTracker": "tracker",
    "Client": "client",
    "Reply": "replies",
    "SlotstreamError": "errors",
    "Stream": "blocking",
    "Tracker": "tracker",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'slotstream' has no attribute {name!r}")
        return getattr(import_module(f"slotstream.{_MODULES[name]}"), name)
