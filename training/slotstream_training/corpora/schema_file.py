"""A user's schema.json or schema.yaml."""

import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from slotstream.errors import InvalidFile
from slotstream.files import locate, read_document
from slotstream.schema import Schema, Slot
from slotstream_training.corpora.mistakes import Mistake, Names, as_fields, as_mapping, as_text, as_texts

_Model = TypeVar("_Model", bound=BaseModel)
# A value in an example: [words](slot).
ANNOTATION = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")
_BROKEN_MARK = re.compile(r"\]\s*[({]|\)\[")
_LANGUAGE = re.compile(r"([a-z]{2,3})([-_]\w+)*")


def read_schema(path: Path) -> Schema:
    try:
        fields = as_fields(read_document(path), Schema.model_fields)
        if "slots" in fields:
            slots = as_mapping(fields["slots"], "slots")
            fields["slots"] = {name: _slot(entry, "slots", name) for name, entry in slots.items()}
            names = Names("a slot of the schema", slots)
            for name, slot in fields["slots"].items():
                if slot.after is not None:
                    after = names.require(slot.after, "slots", name, "after")
                    fields["slots"][name] = slot.model_copy(update={"after": after})
            written = enumerate(_phrases(fields.get("examples"), "examples"))
            fields["examples"] = tuple(dict.fromkeys(_example(text, names, index) for index, text in written))
        for name in fields.keys() & {"requestable", "methods"}:
            fields[name] = tuple(dict.fromkeys(as_texts(fields[name], name)))
        if "language" in fields:
            fields["language"] = _language(as_text(fields["language"], "language"))
        return _validated(Schema, fields)
    except Mistake as mistake:
        entry = f"{'.'.join(map(str, mistake.keys))}: " if mistake.keys else ""
        raise InvalidFile(f"{locate(path, mistake.keys)}: {entry}{mistake}") from None


def _language(written: str) -> str:
    """`EN` and `en-GB` are `en`. Taken as they stand, they would train without the English grammar and base."""
    if not (code := _LANGUAGE.fullmatch(written.strip().lower())):
        raise Mistake(f"expected a language code such as en or de, not {written[:40]!r}", "language")
    return code[1]


def _phrases(entry: object, *keys: str) -> list[str]:
    if isinstance(entry, str) and "\n" in entry.strip():
        raise Mistake(
            "expected a list, not one text of several lines; remove the `|` and quote each item", *keys
        )
    return as_texts(entry, *keys)


def _example(text: str, slots: Names, index: int) -> str:
    # With its mark unread, an example would teach that the value changes nothing.
    if text.count("[") != text.count("]") or _BROKEN_MARK.search(ANNOTATION.sub("_", text)):
        raise Mistake(f"{text[:80]!r} has a broken mark; write [words](slot)", "examples", index)
    return ANNOTATION.sub(lambda mark: f"[{mark[1]}]({slots.require(mark[2], 'examples', index)})", text)


def _slot(entry: object, *keys: str) -> Slot:
    fields = as_fields({} if entry is None else entry, Slot.model_fields, *keys)
    if "type" in fields:
        fields["type"] = as_text(fields["type"], *keys, "type").strip().lower()
    for name in "names", "questions":
        fields[name] = _phrases(fields.get(name), *keys, name)
    fields["values"] = values = _values(fields.get("values"), *keys, "values")
    listed = Names("one of this slot's values", values)
    synonyms: dict[str, list[str]] = {}
    for written, others in as_mapping(fields.get("synonyms", {}), *keys, "synonyms").items():
        at = (*keys, "synonyms", written)
        closed = values and fields.get("type", "list") == "list"
        value = listed.require(written, *at) if closed else listed.find(written) or written
        synonyms.setdefault(value, []).extend(filter(None, as_texts(others, *at)))
    return _validated(Slot, {**fields, "synonyms": synonyms}, *keys)


def _values(entry: object, *keys: str) -> list[str]:
    """The list without repeats. A lone string is refused: "small, large" would be one value."""
    if isinstance(entry, str):
        raise Mistake("expected a list such as [small, large], not one text", *keys)
    values: dict[str, str] = {}
    for index, value in enumerate(as_texts(entry, *keys)):
        if not value:
            raise Mistake("a value cannot be empty", *keys, index)
        values.setdefault(value.casefold(), value)
    return list(values.values())


def _validated(model: type[_Model], fields: dict[str, Any], *keys: str) -> _Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise Mistake(first["msg"].removeprefix("Value error, "), *keys, *first["loc"]) from None
