"""Loads the publishers' JSON files, which are large and written by programs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from slotstream.errors import InvalidFile
from slotstream.files import read_document, read_text


@contextmanager
def publishers_layout(folder: Path) -> Iterator[None]:
    """Copies of these corpora circulate in many reworked shapes; say so, in place of a traceback."""
    try:
        yield
    except (KeyError, TypeError, IndexError) as error:
        cause = f"a record lacks {error}" if isinstance(error, KeyError) else error
        raise InvalidFile(f"{folder}: not in the publisher's layout: {cause}") from error


def read_published(path: Path, shape: Any = Any) -> Any:
    """Decoding to a `shape` skips the fields that it lacks, which is most of a large corpus."""
    try:
        return msgspec.json.decode(read_text(path), type=shape)
    except msgspec.DecodeError as error:
        # The slower reader names the line of a syntax error.
        read_document(path)
        raise InvalidFile(f"{path}: not in the publisher's layout: {error}") from None
