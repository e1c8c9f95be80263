"""Digests of a session's latest request ids, by which a repeat is known."""

from hashlib import blake2b
from typing import NamedTuple, Self

import msgspec

from slotstream.errors import IdReused

REMEMBERED = 32
_ID_SIZE, _CONTENT_SIZE = 9, 7
_SIZE = _ID_SIZE + _CONTENT_SIZE
_TURN, _OTHER = b"t", b"r"

_encoder = msgspec.msgpack.Encoder(order="deterministic")


class Receipt(NamedTuple):
    id: bytes
    content: bytes

    @classmethod
    def of(cls, request_id: str | None, content: object, *, turn: bool = False) -> Self | None:
        """Turn ids and request ids are kept apart: one message's id may well serve as both."""
        if request_id is None:
            return None
        return cls(
            (_TURN if turn else _OTHER) + blake2b(request_id.encode(), digest_size=_ID_SIZE - 1).digest(),
            blake2b(_encoder.encode(content), digest_size=_CONTENT_SIZE).digest(),
        )


def is_turn(receipt_id: bytes) -> bool:
    return receipt_id.startswith(_TURN)


def remember(receipts: bytes, receipt: Receipt | None) -> bytes:
    return (receipts + receipt.id + receipt.content)[-REMEMBERED * _SIZE :] if receipt else receipts


def is_repeat(receipts: bytes, receipt: Receipt) -> bool:
    start = receipts.find(receipt.id)
    if start < 0:
        return False
    if receipts[start + _ID_SIZE : start + _SIZE] != receipt.content:
        name = "turn_id" if is_turn(receipt.id) else "request_id"
        raise IdReused(f"This session has had this `{name}` with other content. Give each request its own.")
    return True
