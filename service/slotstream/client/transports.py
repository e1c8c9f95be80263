"""All of a client's I/O, in two kinds behind one async interface. The blocking kind never suspends."""

import asyncio
import time
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from websockets.asyncio import client as async_sockets
from websockets.sync import client as blocking_sockets
from yarl import URL

from slotstream.errors import InvalidSettings

# What a request raises when no answer comes.
NO_ANSWER = (httpx.TransportError, aiohttp.ClientError, TimeoutError)


class Response(NamedTuple):
    status: int
    content: bytes
    retry_after: str


class Socket(Protocol):
    async def send(self, message: str, /) -> None: ...

    async def receive(self) -> str | bytes: ...

    async def close(self) -> None: ...


class Transport(ABC):
    def __init__(self, url: str, api_key: str | None, timeout: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise InvalidSettings("The server's URL must start with http:// or https://.")
        try:
            # For messages, so without any password.
            self.address = httpx.URL(url).netloc.decode()
        except httpx.InvalidURL:
            raise InvalidSettings("The server's URL has no valid host and port.") from None
        if api_key and not api_key.isascii():
            raise InvalidSettings("A key is ASCII, and this one is not.")
        self.url, self.timeout = url.rstrip("/"), timeout
        # A key that was read from a file ends in a line break.
        headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._headers = headers | {"Content-Type": "application/json"}
        self._socket_url = "ws" + self.url.removeprefix("http")
        self._socket_options: dict[str, Any] = {
            "additional_headers": headers,
            "open_timeout": timeout,
            "close_timeout": 0.2,
            "compression": None,
        }

    @abstractmethod
    async def request(self, method: str, path: str, body: str | None, seconds: float) -> Response: ...

    @abstractmethod
    async def connect(self, path: str) -> Socket: ...

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...


class BlockingTransport(Transport):
    def __init__(self, url: str, api_key: str | None, timeout: float) -> None:
        super().__init__(url, api_key, timeout)
        self._http = httpx.Client(headers=self._headers)

    async def request(self, method: str, path: str, body: str | None, seconds: float) -> Response:
        reply = self._http.request(method, self.url + path, content=body, timeout=seconds)
        return Response(reply.status_code, reply.content, reply.headers.get("Retry-After", ""))

    async def connect(self, path: str) -> Socket:
        socket = blocking_sockets.connect(self._socket_url + path, **self._socket_options)
        return _BlockingSocket(socket.__enter__(), self.timeout)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        self._http.close()


class AsyncTransport(Transport):
    """On aiohttp: with many calls in flight, httpx takes several times as long as the server does."""

    def __init__(self, url: str, api_key: str | None, timeout: float) -> None:
        super().__init__(url, api_key, timeout)
        self._base, self._tls = str(URL(self.url)).rstrip("/"), httpx.create_ssl_context()
        # A session belongs to one event loop, so it is opened at the first request.
        self._open: tuple[asyncio.AbstractEventLoop, aiohttp.ClientSession] | None = None

    async def request(self, method: str, path: str, body: str | None, seconds: float) -> Response:
        loop, url = asyncio.get_running_loop(), URL(self._base + path, encoded=True)
        if self._open is None or self._open[0] is not loop:
            self._open = loop, self._session()
        async with (
            asyncio.timeout(seconds),
            self._open[1].request(method, url, data=body, allow_redirects=False) as reply,
        ):
            return Response(reply.status, await reply.read(), reply.headers.get("Retry-After", ""))

    def _session(self) -> aiohttp.ClientSession:
        """With the proxy and the certificates that the blocking kind uses."""
        proxies = {} if proxy_bypass(self.address) else getproxies()
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._tls),
            headers=self._headers,
            proxy=proxies.get(URL(self._base).scheme, proxies.get("all")),
            timeout=aiohttp.ClientTimeout(),
        )

    async def connect(self, path: str) -> Socket:
        socket = await async_sockets.connect(self._socket_url + path, **self._socket_options)
        return _AsyncSocket(socket, self.timeout)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        if self._open:
            await self._open[1].close()


class _BlockingSocket:
    def __init__(self, socket: blocking_sockets.ClientConnection, timeout: float) -> None:
        self._socket, self._timeout = socket, timeout

    async def send(self, message: str) -> None:
        self._socket.send(message)

    async def receive(self) -> str | bytes:
        return self._socket.recv(self._timeout)

    async def close(self) -> None:
        self._socket.close()


class _AsyncSocket:
    def __init__(self, socket: async_sockets.ClientConnection, timeout: float) -> None:
        self._socket, self._timeout = socket, timeout

    async def send(self, message: str) -> None:
        await self._socket.send(message)

    async def receive(self) -> str | bytes:
        async with asyncio.timeout(self._timeout):
            return await self._socket.recv()

    async def close(self) -> None:
        await self._socket.close()
