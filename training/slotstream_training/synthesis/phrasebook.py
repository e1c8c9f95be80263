"""Binds a schema's slots to a language's grammar, with or without a shipped file of domain phrasing."""

import re
from collections import Counter
from dataclasses import dataclass
from importlib.resources import files

import yaml

from slotstream.bundle import SHIPPED
from slotstream.schema import Schema, Slot
from slotstream.text.vectors import Vectors
from slotstream_training.corpora.schema_file import ANNOTATION
from slotstream_training.synthesis.dates import Calendar
from slotstream_training.synthesis.grammar import Grammar, Hole, Phrase, Reference
from slotstream_training.synthesis.settings import Domain, Language, Usage

# In a user's own domain, lists up to this long are scored whole, which catches paraphrases.
OWN_CLOSED_LIST = 128
_SHORTEST_FORM = 5


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    name: str
    slot: Slot
    usage: Usage
    kind: str
    scopes: tuple[str, ...]
    # The other slots of its topic for which a bare value could be meant.
    rivals: tuple[str, ...]
    # Whether another topic has a slot that the same words could be about.
    shared: bool
    # A text slot is talked about as a list, of which `slot.values` are only examples. This share is made up.
    free_text: float
    # Value -> its beginnings that no other value shares: "kitchen" for "kitchen speaker".
    short_forms: dict[str, list[str]]


def has_grammar(language: str) -> bool:
    return (files(__package__) / language / "language.yaml").is_file()


class Phrasebook:
    def __init__(self, schema: Schema, name: str | None) -> None:
        folder = files(__package__) / schema.language
        if not has_grammar(schema.language):
            raise ValueError(f"dialogues cannot be synthesised in {schema.language!r}: it has no grammar")
        if name is not None and not (folder / f"{name}.yaml").is_file():
            raise ValueError(f"there is no phrasebook {name!r} for the language {schema.language!r}")
        self.schema = schema
        self.language = Language(**yaml.safe_load((folder / "language.yaml").read_text("utf-8")))
        self.domain = Domain(**yaml.safe_load((folder / f"{name}.yaml").read_text("utf-8")) if name else {})
        # With no phrasebook, the wording for each slot is guessed from its name.
        self.guessed = name is None
        self.grammar = Grammar()
        for stem in (*self.language.grammars, *self.domain.grammars):
            self.grammar.read((folder / f"{stem}.grammar").read_text("utf-8"), f"{stem}.grammar")
        self.calendar = Calendar(schema, self.grammar, self.language.numbers) if schema.date_slots else None

        self._texts = {name: self._sort(name) for name, slot in schema.slots.items() if slot.type == "text"}
        if self._texts:
            words = sorted(w for w in Vectors.load(SHIPPED / self.language.vectors).words if _is_plain(w))
            self.grammar.add("", "word", [(word,) for word in words])
            self.grammar.add("", "Word", [(word.title(),) for word in words])
        self._slots = {name: self._as_spoken(name, slot) for name, slot in schema.slots.items()}
        guesses = {slot: self._guess(slot) for slot in schema.slots}
        # Two slots worded alike could not be told apart.
        uses = Counter(usage.like for usage in guesses.values())
        usages = {
            slot: self.domain.slots.get(slot) or (usage if uses[usage.like] == 1 else Usage())
            for slot, usage in guesses.items()
        }
        self.profiles = {slot: self._profile(slot, usages) for slot in schema.slots}
        self.topics: dict[str, list[Profile]] = {}
        for profile in self.profiles.values():
            self.topics.setdefault(profile.usage.topic, []).append(profile)
        # The values that name the very thing that is asked for, by their lower-case spelling.
        self.nouns = {
            value.lower(): value
            for profile in self.profiles.values()
            if "noun" in profile.usage.like and not profile.free_text
            for value in profile.slot.values
        }
        # Each example is a rule, with the slots that it sets linked by position.
        self.examples = [self._example(f"example{i}", text) for i, text in enumerate(schema.examples)]
        self.value_words = frozenset(
            word
            for slot in schema.slots.values()
            for phrases in (slot.values, *slot.synonyms.values())
            for phrase in phrases
            for word in phrase.lower().split()
        )

    def _as_spoken(self, name: str, slot: Slot) -> Slot:
        if name in self._texts:
            marked = (pair for example in self.schema.examples for pair in ANNOTATION.findall(example))
            values = (*slot.values, *(value for value, owner in marked if owner == name))
            return slot.model_copy(update={"type": "list", "values": values})
        # Nobody says "true": a list of just the two truth values is talked about as a boolean.
        by_word = {value.lower(): value for value in slot.values}
        for pair in self.language.truths:
            if slot.type == "list" and by_word.keys() == set(pair):
                return slot.model_copy(update={"type": "boolean", "values": tuple(map(by_word.get, pair))})
        return slot

    def _sort(self, name: str) -> str:
        sorts = self.language.text_sorts.items()
        return next((sort for sort, pattern in sorts if re.fullmatch(pattern, spoken(name))), "name")

    def _worded_as(self, name: str) -> str:
        sort = self._texts.get(name, "")
        return sort if sort in ("date", "time") else self._slots[name].type

    def _guess(self, name: str) -> Usage:
        key = f"{self._worded_as(name)}:{spoken(name)}"
        matches = (usage for pattern, usage in self.language.guesses.items() if re.fullmatch(pattern, key))
        return next(matches, Usage())

    def _profile(self, name: str, usages: dict[str, Usage]) -> Profile:
        slot, usage = self._slots[name], usages[name]
        values, sort = set(slot.values), self._texts.get(name)
        rivals = tuple(
            other
            for other, peer in self._slots.items()
            if other != name and usages[other].topic == usage.topic and peer.type == slot.type
            if slot.type != "list"
            or not values.isdisjoint(peer.values)
            or (sort and sort == self._texts.get(other))
        )
        own = f"slot:{name}"
        called = [*slot.names, spoken(name.removeprefix(usage.topic))]
        if described := re.fullmatch(self.language.described_name, slot.description.lower()):
            # Nobody asks for "hastv".
            called = [*(slot.names if slot.type == "boolean" else called), *[described["name"]] * 2]
        self.grammar.add(own, "listed_name", [(text,) for text in called])
        for question in slot.questions:
            self.grammar.add(own, "ask", [(question,), (question,), (Reference("", "^"),)])
        # A value that could belong to another slot needs its slot's name beside it.
        wording = ("named",) if rivals or slot.type == "number" else ()
        if slot.type == "list" and not (rivals or sort or usage.like):
            wording = ("attribute",)
        form = ("boolean",) if slot.type == "boolean" else (*wording, self._worded_as(name))
        scopes = (own, *([f"{sort}_text"] if sort else []), *usage.like, f"topic:{usage.topic}", *form)
        kind = usage.like[-1] if usage.like else own
        shared = any(other.like[-1:] == (kind,) and other.topic != usage.topic for other in usages.values())
        short_forms = self._short_forms(slot) if self.guessed and not sort else {}
        return Profile(
            name, slot, usage, kind, scopes, rivals, shared, _novelty(slot) if sort else 0, short_forms
        )

    def _short_forms(self, slot: Slot) -> dict[str, list[str]]:
        """Nothing matches these, so they serve only a list that is short enough to be scored whole."""
        if len(slot.values) > OWN_CLOSED_LIST:
            return {}
        others = [f" {v.lower()} " for each in self._slots.values() for v in each.values[:OWN_CLOSED_LIST]]
        forms: dict[str, list[str]] = {}
        for value in slot.values:
            words = value.split()
            for end in range(1, len(words)):
                form, whole = " ".join(words[:end]), f" {value.lower()} "
                unique = all(f" {form.lower()} " not in other or other == whole for other in others)
                if (
                    unique
                    and len(form) >= _SHORTEST_FORM
                    and words[end - 1].lower() not in self.language.links
                ):
                    forms.setdefault(value, []).append(form)
        return forms

    def _example(self, rule: str, text: str) -> tuple[str, tuple[Profile, ...]]:
        pieces = ANNOTATION.split(text)
        literals, slots = pieces[::3], pieces[2::3]
        if unknown := [slot for slot in slots if slot not in self.profiles]:
            raise ValueError(f"the example {text!r} marks {unknown[0]!r}, which is not a slot")
        phrase: Phrase = (literals[0],)
        for position, slot in enumerate(slots):
            profile = self.profiles[slot]
            # The words marked for a yes or a no cannot be swapped for another value's.
            if profile.slot.type == "boolean":
                phrase += (Reference(str(position), "short"), literals[position + 1])
                continue
            phrase += (Reference(str(position), "v"), literals[position + 1])
            # The word before a value ("from", "for") is the builder's own cue for the slot.
            if profile.rivals and (before := literals[position].split()):
                self.grammar.add(
                    f"slot:{slot}", "post", [(f"{before[-1]} ", Hole("v")), (Reference("", "^"),)]
                )
        self.grammar.add("", rule, [phrase])
        return rule, tuple(self.profiles[slot] for slot in slots)


def _novelty(slot: Slot) -> float:
    """The share of values that were seen only once estimates how often the next is a new one (Good-Turing)."""
    counts = Counter(value.lower() for value in slot.values)
    return min(0.8, 0.2 + (1 + sum(count == 1 for count in counts.values())) / (1 + len(slot.values)))


def _is_plain(word: str) -> bool:
    return len(word) > 2 and word.isascii() and word.isalpha()


def spoken(identifier: str) -> str:
    """`departure_time` or `departureTime` as words."""
    return " ".join(re.sub(r"[_\-.]|(?<=[a-z])(?=[A-Z])", " ", identifier).lower().split())
