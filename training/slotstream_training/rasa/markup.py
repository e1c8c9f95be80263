"""Rasa's examples, and the ways in which it marks entities in them."""

import json
import re
from typing import NamedTuple

from slotstream_training.corpora.mistakes import Mistake, as_list, as_mapping, as_text, as_texts

# [words](entity), [words](entity:value), [words]{...} and [words][{...}, {...}]
_MARK = re.compile(r"\[([^\[\]]+)\](\([^()]+\)|\{[^{}]*\}|\[\s*\{[^\[\]]*\])")
_UNCLOSED = re.compile(r"\][({]")


class Mark(NamedTuple):
    words: str
    value: str
    entity: str
    role: str
    group: str


class Example(NamedTuple):
    intent: str
    # Plain text, and for each marked stretch the entities that it is.
    pieces: list[str | list[Mark]]


def example_lines(entry: object, *keys: str | int) -> list[str]:
    """From a block of lines that each start with a dash, or from a list."""
    if not isinstance(entry, str):
        items = [item.get("text") if isinstance(item, dict) else item for item in as_list(entry or [], *keys)]
        return list(filter(None, as_texts(items, *keys)))
    lines = [line for line in as_texts(entry.split("\n")) if line and not line.startswith("#")]
    if stray := next((line for line in lines if not line.startswith("-")), None):
        raise Mistake(f"the example {stray[:80]!r} does not start with a dash", *keys)
    return list(filter(None, (line[1:].strip() for line in lines)))


def parse_example(intent: str, line: str, *keys: str | int) -> Example:
    parts = _MARK.split(line)
    if any(map(_UNCLOSED.search, parts[::3])):
        raise Mistake(f"the example {line[:80]!r} has an unclosed bracket", *keys)
    pieces: list[str | list[Mark]] = [parts[0]]
    for words, label, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        try:
            pieces += _marks(words.strip(), label), after
        except (ValueError, Mistake):
            cause = f'{label[:80]} is not a label such as {{"entity": "city", "role": "to"}}'
            raise Mistake(f"in the example {line[:80]!r}, {cause}", *keys) from None
    return Example(intent, pieces)


def _marks(words: str, label: str) -> list[Mark]:
    if label.startswith("("):
        entity, _, value = label[1:-1].partition(":")
        return [Mark(words, value.strip() or words, entity.strip(), "", "")]
    parsed = json.loads(label)
    return [
        Mark(
            words,
            as_text(fields.get("value", words)),
            as_text(fields.get("entity")),
            as_text(fields.get("role") or ""),
            as_text(fields.get("group") or ""),
        )
        for fields in map(as_mapping, parsed if isinstance(parsed, list) else [parsed])
    ]
