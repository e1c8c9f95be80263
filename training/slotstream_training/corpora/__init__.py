"""Reads labelled dialogues: the public corpora in their publishers' layouts, and users' own folders."""

from pathlib import Path

from slotstream.errors import InvalidFile
from slotstream_training.corpora.dstc import CONFIG, open_dstc
from slotstream_training.corpora.multiwoz import open_multiwoz
from slotstream_training.corpora.own import files_named, open_own
from slotstream_training.corpora.published import publishers_layout
from slotstream_training.corpora.woz import open_woz
from slotstream_training.dialogues import Corpus

__all__ = ["SCHEMA_FILES", "open_corpus"]

SCHEMA_FILES = ("schema.json", "schema.yaml", "schema.yml")


def open_corpus(folder: Path, language: str = "en") -> Corpus:
    """Recognises the layout by its files. `language` picks among WOZ's three; a schema file states its own."""
    if not folder.is_dir():
        raise InvalidFile(f"{folder} is not a folder; give the folder that holds the schema or the corpus")
    schemas = files_named(folder, *SCHEMA_FILES)
    if len(schemas) > 1:
        raise InvalidFile(f"{folder} has both {schemas[0].name} and {schemas[1].name}; keep one")
    if schemas:
        return open_own(schemas[0])
    if (folder / "data.json").exists():
        return open_multiwoz(folder)
    with publishers_layout(folder):
        if (folder / CONFIG).is_dir():
            return open_dstc(folder)
        if any(folder.glob("woz_*_*.json")):
            return open_woz(folder, language)
    raise InvalidFile(
        f"{folder} holds no known layout: expected schema.json or schema.yaml (your own domain), "
        f"data.json (MultiWOZ), {CONFIG}/ (DSTC2 or DSTC3) or woz_train_en.json (WOZ 2.0)"
    )
