"""Clients for a server. They give each change an id, so that retrying it is safe."""

from slotstream.blocking import BlockingCalls
from slotstream.client.remote import Remote
from slotstream.client.transports import AsyncTransport, BlockingTransport

_LOCAL = "http://127.0.0.1:8000"


class Client(BlockingCalls):
    """Safe to share between threads. `timeout` is for each attempt, and `retries` counts further attempts."""

    def __init__(
        self, url: str = _LOCAL, *, api_key: str | None = None, timeout: float = 5.0, retries: int = 5
    ) -> None:
        super().__init__(Remote(BlockingTransport(url, api_key, timeout), retries))


class AsyncClient(Remote):
    """Client for asyncio."""

    def __init__(
        self, url: str = _LOCAL, *, api_key: str | None = None, timeout: float = 5.0, retries: int = 5
    ) -> None:
        super().__init__(AsyncTransport(url, api_key, timeout), retries)
