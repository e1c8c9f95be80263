"""What a session store does. Both calls take a whole batch, and answer for each key alone."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from slotstream.errors import SlotstreamError

# The first bytes of the stored data are its version. An absent or expired key has the version b"".
VERSION_SIZE = 16


class Write(NamedTuple):
    key: str
    # The version that the key must still have.
    expected: bytes
    # Empty data deletes the key.
    data: bytes
    ttl: int


class Store(Protocol):
    name: str

    async def read(self, keys: Sequence[str]) -> Sequence[bytes | SlotstreamError | None]: ...

    async def commit(self, writes: Sequence[Write]) -> Sequence[bool | SlotstreamError]:
        """True: written. False: certainly not written, as the version has changed. An error: not known."""

    async def check(self) -> None:
        """Raises StoreUnavailable unless a write would succeed now."""

    async def close(self) -> None: ...
