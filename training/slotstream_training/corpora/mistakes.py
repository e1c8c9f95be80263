"""Matches what a user wrote against what is allowed, and words the complaint when nothing fits."""

import math
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rapidfuzz import fuzz, process

from slotstream_training.evaluation.spelling import value_key


class Mistake(Exception):
    """A fault in a file, before its file and line are known. `keys` lead to the entry at fault."""

    def __init__(self, cause: str, *keys: str | int) -> None:
        super().__init__(cause)
        self.keys = keys


class Names:
    """Finds a name as written, else apart from case, else apart from accents and punctuation too."""

    def __init__(self, what: str, names: Iterable[str], synonyms: Mapping[str, str] = {}) -> None:
        self._what = what
        self._listed = list(names)
        self._names = {**synonyms, **{name: name for name in self._listed}}
        self._loose: dict[str, set[str]] = {}

    def find(self, written: str) -> str | None:
        if written in self._names:
            return self._names[written]
        if not self._loose:
            for spelling, name in self._names.items():
                for key in _loose_keys(spelling):
                    self._loose.setdefault(key, set()).add(name)
        # "c++" is "C++", but "c" could be that or "C#".
        fits = (self._loose.get(key, ()) for key in _loose_keys(written))
        return next((next(iter(names)) for names in fits if len(names) == 1), None)

    def require(self, written: str, *keys: str | int) -> str:
        if (name := self.find(written)) is None:
            raise Mistake(f"{written!r} is not {self._what}{hint(written, self._names, self._listed)}", *keys)
        return name


def _loose_keys(text: str) -> tuple[str, str]:
    folded = unicodedata.normalize("NFKD", text.strip().casefold())
    return f"={folded}", value_key("", "".join(c for c in folded if not unicodedata.combining(c))) or folded


def hint(written: str, spellings: Iterable[str], allowed: Collection[str]) -> str:
    nearest = process.extractOne(written, list(spellings), scorer=fuzz.WRatio, processor=str.casefold)
    if nearest is None:
        return "; the schema lists none"
    if nearest[1] < 60 and len(allowed) <= 12:
        return f"; the choices are {', '.join(allowed)}"
    return f"; the nearest is {nearest[0]!r}"


def as_text(value: object, *keys: str | int) -> str:
    """People write 2 and true where "2" and "true" are meant."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and not math.isfinite(value):
        raise Mistake(f"{value} is not a usable number", *keys)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str | int | float):
        text = str(value)
        if text.isascii() or not any("\ud800" <= c <= "\udfff" for c in text):
            return text
        raise Mistake("the text holds half of a surrogate pair", *keys)
    raise Mistake(f"expected text, not {_kind(value)}", *keys)


def as_list(value: object, *keys: str | int) -> list[Any]:
    if not isinstance(value, list):
        raise Mistake(f"expected a list, not {_kind(value)}", *keys)
    return value


def as_texts(value: object, *keys: str | int) -> list[str]:
    """A lone value stands for a list of one, and null for an empty list."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    return [" ".join(as_text(item, *keys, index).split()) for index, item in enumerate(items)]


def as_mapping(value: object, *keys: str | int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Mistake(f"expected an object with named fields, not {_kind(value)}", *keys)
    return {as_text(key, *keys): item for key, item in value.items()}


def as_fields(value: object, allowed: Collection[str], *keys: str | int) -> dict[str, Any]:
    """An object's fields without the null ones. An unknown field is most often a misspelt one."""
    fields = {}
    for written, item in as_mapping(value, *keys).items():
        name = written.strip().lower()
        if name not in allowed:
            raise Mistake(f"unknown field {written!r}{hint(name, allowed, allowed)}", *keys, written)
        if name in fields:
            raise Mistake(f"the field {name!r} appears twice", *keys, written)
        if item is not None:
            fields[name] = item
    return fields


def _kind(value: object) -> str:
    kinds = {dict: "an object", list: "a list", type(None): "nothing"}
    return kinds.get(type(value)) or repr(value)[:60]
