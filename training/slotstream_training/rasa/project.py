"""Reads the YAML files of a Rasa 2 or 3 project."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from slotstream.errors import InvalidFile
from slotstream.files import locate, read_document
from slotstream_training.corpora.mistakes import Mistake, as_list, as_mapping, as_text, as_texts
from slotstream_training.corpora.own import files_named
from slotstream_training.rasa.markup import Example, example_lines, parse_example

_SOURCES = ("domain.yml", "domain.yaml", "domain", "nlu.yml", "nlu.yaml", "nlu", "data")
_YAML, _OLDER = (".yml", ".yaml"), (".md", ".json", ".txt")
_DIALOGUE_LOGIC = ("stories", "rules", "flows", "actions")
_SETTINGS = ("version", "session_config", "config", "intents")


class Filling(NamedTuple):
    """One of a slot's mappings."""

    type: str
    entity: str
    role: str
    group: str
    intents: list[str]
    not_intents: list[str]


class Declared(NamedTuple):
    type: str
    values: list[str]
    has_initial_value: bool


@dataclass
class Notes:
    guessed: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


class Project:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InvalidFile(f"{folder} is not a folder; give the one that holds domain.yml and data/")
        self.notes = Notes()
        self.slots: dict[str, Declared] = {}
        self.fillings: dict[str, list[Filling]] = {}
        self.entities: list[str] = []
        self.forms: list[str] = []
        # A response's name -> its texts.
        self.responses: dict[str, list[str]] = {}
        self.examples: list[Example] = []
        self.synonyms: dict[str, list[str]] = {}
        self.lookups: dict[str, list[str]] = {}
        self._logic: Counter[str] = Counter()

        sources = sorted(files_named(folder, *_SOURCES), key=lambda path: _SOURCES.index(path.name.lower()))
        if not sources:
            raise InvalidFile(f"{folder} has no domain.yml, domain/ or data/, so it is not a Rasa project")
        for source in sources:
            for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
                name = path.relative_to(folder)
                if path.is_dir() or any(part.startswith(".") for part in name.parts):
                    continue
                if path.suffix.lower() in _YAML:
                    self._read(path, name)
                elif path.suffix.lower() in _OLDER:
                    self.notes.lost.append(f"{name}: only YAML is read; see `rasa data convert`")
        if counts := ", ".join(f"{key} ({count})" for key, count in self._logic.items() if count):
            self.notes.lost.append(f"{counts}: what the bot does next stays with your bot")

    def _read(self, path: Path, name: Path) -> None:
        readers = {
            "slots": self._slots,
            "entities": self._entities,
            "forms": self._forms,
            "responses": self._responses,
            "nlu": self._nlu,
        }
        if not (document := read_document(path)):
            self.notes.lost.append(f"{name}: it is empty")
        try:
            for key, entry in as_mapping(document or {}).items():
                if key in readers and entry:
                    readers[key](entry)
                elif key in _DIALOGUE_LOGIC and isinstance(entry, list | dict):
                    self._logic[key] += len(entry)
                elif entry and key not in _SETTINGS:
                    self.notes.lost.append(f"{name}: the section `{key}`")
        except Mistake as mistake:
            raise InvalidFile(f"{locate(path, mistake.keys)}: {mistake}") from None

    def _slots(self, entry: object) -> None:
        for name, written in as_mapping(entry, "slots").items():
            fields = as_mapping(written or {}, "slots", name)
            self.slots[name] = Declared(
                as_text(fields.get("type") or "any", "slots", name, "type").lower(),
                as_texts(fields.get("values"), "slots", name, "values"),
                fields.get("initial_value") is not None,
            )
            self._fillings(name, fields.get("mappings"), "slots", name, "mappings")

    def _fillings(self, slot: str, entry: object, *keys: str) -> None:
        for index, written in enumerate(as_list(entry or [], *keys)):
            fields = as_mapping(written, *keys, index)
            kind, entity, role, group = (
                as_text(fields.get(key) or "", *keys, index, key) for key in Filling._fields[:4]
            )
            intents, others = (as_texts(fields.get(key), *keys, index) for key in ("intent", "not_intent"))
            self.fillings.setdefault(slot, []).append(Filling(kind, entity, role, group, intents, others))

    def _entities(self, entry: object) -> None:
        for index, item in enumerate(as_list(entry, "entities")):
            self.entities += as_texts(list(item) if isinstance(item, dict) else item, "entities", index)

    def _forms(self, entry: object) -> None:
        """In Rasa 2 it is the forms that hold the slots' mappings."""
        forms: dict[str, Any] = (
            dict.fromkeys(as_texts(entry, "forms")) if isinstance(entry, list) else as_mapping(entry, "forms")
        )
        self.forms += forms
        self._logic["forms"] += len(forms)
        for form, written in forms.items():
            fields = as_mapping(written or {}, "forms", form)
            if isinstance(required := fields.get("required_slots", fields), dict):
                for slot in required.keys() - {"ignored_intents"}:
                    self._fillings(slot, required[slot], "forms", form)

    def _responses(self, entry: object) -> None:
        for name, variations in as_mapping(entry, "responses").items():
            texts = self.responses.setdefault(name, [])
            for index, variation in enumerate(as_list(variations or [], "responses", name)):
                at = ("responses", name, index)
                texts += filter(None, as_texts(as_mapping(variation, *at).get("text"), *at))

    def _nlu(self, entry: object) -> None:
        for index, written in enumerate(as_list(entry, "nlu")):
            fields = as_mapping(written, "nlu", index)
            kind = next((key for key in ("intent", "synonym", "lookup", "regex") if key in fields), None)
            if kind is None:
                raise Mistake("expected an `intent`, a `synonym`, a `lookup` or a `regex`", "nlu", index)
            name, at = " ".join(as_texts(fields[kind], "nlu", index, kind)), ("nlu", index, "examples")
            lines = example_lines(fields.get("examples"), *at)
            if kind == "intent":
                self.examples += [parse_example(name, line, *at) for line in lines]
            elif kind == "regex":
                self.notes.lost.append(f"the regex {name!r}: mark a few values that fit it in `examples`")
            else:
                (self.synonyms if kind == "synonym" else self.lookups).setdefault(name, []).extend(lines)
