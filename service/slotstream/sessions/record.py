"""A session as it is stored. It holds no transcript.

The bytes are a 16-byte version, a CRC-32 and MessagePack. A version is the format's number and 15 random
bytes, drawn for each write. A counter would repeat after a delete or a fail-over, and let a stale write in.
"""

import os
import zlib
from typing import Self

import msgspec
from msgspec.structs import replace

from slotstream.errors import CorruptSession
from slotstream.inference.memory import Memory
from slotstream.sessions.receipts import Receipt, is_turn, remember
from slotstream.sessions.store import VERSION_SIZE

_FORMAT = 1
_BODY_START = VERSION_SIZE + 4


class Step(msgspec.Struct, frozen=True, array_like=True):
    """A session after one request: all that the reply to that request is made from."""

    turn: int = 0
    memory: Memory = Memory()
    changed: tuple[str, ...] = ()
    created: bool = False
    # The digest of the request's id, if it had one.
    request: bytes = b""


class Record(msgspec.Struct, frozen=True, array_like=True):
    """Fields are only ever appended, with defaults, so that old and new releases read each other's."""

    model: str
    now: Step = Step()
    ttl: int | None = None
    values: dict[str, tuple[str, ...]] = {}
    receipts: bytes = b""
    # For undo: the step before, and how many values each slot had then. Values are only ever appended.
    before: Step | None = None
    value_counts: dict[str, int] = {}
    # The latest turn, once edits have followed it, so that its repeat still gets the same reply.
    last_turn: Step | None = None
    # What dates are resolved against, as the session gave them.
    reference_time: str | None = None
    timezone: str | None = None

    def after(self, turn: int, memory: Memory, receipt: Receipt | None, created: bool = False) -> Self:
        """The record one step on."""
        changed = changed_slots(self.now.memory, memory)
        last_turn = self.last_turn if turn == self.now.turn else None
        if turn == self.now.turn and is_turn(self.now.request):
            last_turn = replace(self.now, memory=replace(self.now.memory, recurrent=b"", heard=({}, {})))
        return replace(
            self,
            now=Step(turn, memory, changed, created, receipt.id if receipt else b""),
            receipts=remember(self.receipts, receipt),
            before=self.now,
            value_counts={slot: len(values) for slot, values in self.values.items()},
            last_turn=last_turn,
        )


def changed_slots(before: Memory, after: Memory) -> tuple[str, ...]:
    return tuple(sorted({slot for slot, _ in before.state().items() ^ after.state().items()}))


_encoder = msgspec.msgpack.Encoder()
_decoder = msgspec.msgpack.Decoder(Record)


def encode(record: Record) -> bytes:
    body = _encoder.encode(record)
    return b"".join((bytes([_FORMAT]), os.urandom(VERSION_SIZE - 1), zlib.crc32(body).to_bytes(4), body))


def decode(data: bytes) -> Record:
    body = data[_BODY_START:]
    if not body or zlib.crc32(body).to_bytes(4) != data[VERSION_SIZE:_BODY_START]:
        raise CorruptSession("This session's stored record is damaged. DELETE or PUT it to start it afresh.")
    if data[0] != _FORMAT:
        raise CorruptSession(
            f"This session is stored in format {data[0]}, and this release reads format {_FORMAT}."
            " Upgrade the server, or DELETE or PUT the session to start it afresh."
        )
    try:
        return _decoder.decode(body)
    except msgspec.DecodeError:
        raise CorruptSession("This session's stored record is unreadable. DELETE or PUT it.") from None
