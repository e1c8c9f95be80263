import sqlite3
import zlib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotstream import Tracker
from slotstream.bundle import find_bundles, open_bundle
from slotstream.errors import CorruptSession
from slotstream.inference.memory import Memory
from slotstream.sessions.receipts import Receipt, is_repeat
from slotstream.sessions.record import Record, decode, encode
from slotstream.sessions.store import VERSION_SIZE

MEMORY = Memory("model", b"\x01\x02", {"food": {"thai": 0.75, "": 0.25}})
RECORD = Record("restaurant", ttl=60, values={"food": ("uyghur",)}).after(
    1, MEMORY, Receipt.of("m1", "hello", turn=True)
)
# As the first release wrote RECORD. Every later one must read it.
FORMAT_1 = bytes.fromhex(
    "01abb4aa6f78395575d255b9f771239f552801cc98aa72657374617572616e74950198a56d6f64656cc402010281a4666f6f"
    "6482a474686169cb3fe8000000000000a0cb3fd00000000000008092808080809091a4666f6f64c2c40974d11f79d4b490b6"
    "543c81a4666f6f6491a6757967687572c41074d11f79d4b490b654b8f53ff18ea02e950098a0c400808092808080809090c2"
    "c40081a4666f6f6401c0"
)


def test_the_first_format_still_opens():
    record = decode(FORMAT_1)
    assert record == RECORD
    assert is_repeat(record.receipts, Receipt.of("m1", "hello", turn=True))


@pytest.mark.parametrize("model", find_bundles())
def test_a_full_session_with_undo_fits_its_budget(model, tmp_path):
    with Tracker(model, data_dir=tmp_path, device="cpu") as tracker:
        slots = open_bundle(model).schema.slots
        for round_ in range(3):
            for name, slot in slots.items():
                offered, wanted = (slot.choices * 4 or ("17:15", "9:30") * 2)[round_ : round_ + 2]
                tracker.turn(
                    "a", f"{name} {wanted} please", system=f"How about {offered}?", turn_id=f"{name}{round_}"
                )
        tracker.update("a", state={name: None})
    [(size,)] = sqlite3.connect(tmp_path / "sessions.db").execute("SELECT length(data) FROM sessions")
    assert size <= (8 if len(slots) < 10 else 24) * 1024


def test_each_write_has_its_own_version():
    assert decode(encode(RECORD)) == RECORD
    assert encode(RECORD)[:VERSION_SIZE] != encode(RECORD)[:VERSION_SIZE]


def test_a_field_that_a_later_release_appends_is_ignored():
    data = encode(RECORD)
    body = msgspec.msgpack.encode([*msgspec.msgpack.decode(data[VERSION_SIZE + 4 :]), "new"])
    assert decode(data[:VERSION_SIZE] + zlib.crc32(body).to_bytes(4) + body) == RECORD


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(CorruptSession, match="format 2"):
        decode(b"\x02" + encode(RECORD)[1:])


@given(st.integers(VERSION_SIZE, len(FORMAT_1) - 1), st.integers(1, 255))
def test_any_damaged_byte_is_noticed(place, flips):
    damaged = bytearray(FORMAT_1)
    damaged[place] ^= flips
    with pytest.raises(CorruptSession, match="damaged"):
        decode(bytes(damaged))


@given(st.integers(0, len(FORMAT_1) - 1))
def test_any_cut_is_noticed(length):
    with pytest.raises(CorruptSession, match="damaged"):
        decode(FORMAT_1[:length])
