"""Decides which slots a Rasa project has, and what its examples and responses say of each."""

import re
from collections import Counter
from pathlib import Path

from slotstream.errors import InvalidFile
from slotstream.schema import Schema
from slotstream_training.rasa.markup import Example, Mark
from slotstream_training.rasa.project import Declared, Filling, Notes, Project
from slotstream_training.rasa.slots import make_slot

_RASAS_OWN = ("requested_slot", "session_started_metadata")
_FROM_THE_USER = ("from_entity", "from_text", "from_intent", "from_llm")
_PLACEHOLDER = re.compile(r"\{.*\}")


def import_project(folder: Path) -> tuple[Schema, Notes]:
    project = Project(folder)
    lost = project.notes.lost
    fillings = _tracked_slots(project)
    if not fillings:
        raise InvalidFile(f"{folder} has no slot that a user's words fill, and its examples mark no entity")
    marks: dict[str, list[Mark]] = {name: [] for name in fillings}
    examples = _examples(project, fillings, marks)
    slots = {
        name: make_slot(project, name, fillings[name], marks[name], _questions(project, name))
        for name in fillings
    }

    entities = {filling.entity for own in fillings.values() for filling in own}
    values = {value.casefold() for slot in slots.values() for value in slot.synonyms}
    asking = {response for name in slots for response in _asking(project, name)}
    for what, names in {
        "entities that no slot takes and no example marks": set(project.entities) - entities,
        "lookups for no slot's entity": project.lookups.keys() - entities - slots.keys(),
        "synonyms of no slot's value": {name for name in project.synonyms if name.casefold() not in values},
        "responses that ask for no slot": project.responses.keys() - asking,
    }.items():
        if names:
            lost.append(f"{what}: {', '.join(sorted(names))}")
    return Schema(slots=slots, examples=tuple(dict.fromkeys(examples))), project.notes


def _tracked_slots(project: Project) -> dict[str, list[Filling]]:
    tracked = {}
    marks = [mark for e in project.examples for p in e.pieces if isinstance(p, list) for mark in p]
    for name in project.slots:
        own = project.fillings.get(name, [])
        if name in _RASAS_OWN:
            continue
        if own and not any(f.type in _FROM_THE_USER for f in own) and not _asking(project, name):
            project.notes.lost.append(f"the slot {name!r}: your code fills it, not the user's words")
            continue
        # Without a mapping, Rasa 2 fills a slot from the entity of its name.
        tracked[name] = own or [Filling("from_entity", name, "", "", [], [])]
    for mark in marks:
        if not any(_takes(filling, mark) for own in tracked.values() for filling in own):
            name = "_".join(filter(None, (mark.role, mark.entity)))
            tracked.setdefault(name, []).append(Filling("from_entity", mark.entity, mark.role, "", [], []))
            project.slots.setdefault(name, Declared("text", [], False))
            role = f" in the role {mark.role!r}" if mark.role else ""
            project.notes.guessed.append(f"{name}: takes the entity {mark.entity!r}{role}, which no slot did")
    return tracked


def _takes(filling: Filling, mark: Mark) -> bool:
    return (filling.entity, filling.role) == (mark.entity, mark.role) and filling.group in ("", mark.group)


def _owners(fillings: dict[str, list[Filling]], example: Example, mark: Mark) -> list[str]:
    intent = example.intent
    return [
        name
        for name, own in fillings.items()
        if any(
            _takes(f, mark) and intent in (f.intents or [intent]) and intent not in f.not_intents for f in own
        )
    ]


def _examples(
    project: Project, fillings: dict[str, list[Filling]], marks: dict[str, list[Mark]]
) -> list[str]:
    """The examples in the schema's markup. Each slot's `marks` are gathered on the way."""
    kept: list[str] = []
    dropped: dict[str, Counter[str]] = {}
    for example in project.examples:
        text, filled, unclear = "", list[str](), False
        for piece in example.pieces:
            if isinstance(piece, str):
                text += piece
                continue
            owners = {name: mark for mark in piece for name in _owners(fillings, example, mark)}
            # Roles share out one entity's values: any city can be the origin.
            for name, own in fillings.items():
                marks[name] += [m for m in piece if any(m.entity == filling.entity for filling in own)]
            filled += owners
            unclear |= len(owners) > 1
            text += f"[{piece[0].words}]({next(iter(owners))})" if owners else piece[0].words
        if filled and not unclear and len(set(filled)) == len(filled):
            kept.append(text)
            continue
        cause = (
            "with an entity that could fill several slots"
            if unclear
            else "that give one slot several values"
            if filled
            else "that fill no slot, as intents are not tracked"
        )
        dropped.setdefault(cause, Counter())[example.intent] += 1
    for cause, intents in dropped.items():
        counts = ", ".join(f"{intent} ({count})" for intent, count in intents.items())
        project.notes.lost.append(f"examples {cause}: {counts}")
    return kept


def _asking(project: Project, slot: str) -> list[str]:
    names = (f"utter_ask_{slot}", *(f"utter_ask_{form}_{slot}" for form in project.forms))
    return [name for name in names if name in project.responses]


def _questions(project: Project, slot: str) -> list[str]:
    questions = []
    for name in _asking(project, slot):
        texts = project.responses[name]
        questions += (plain := [text for text in texts if not _PLACEHOLDER.search(text)])
        if not texts or len(plain) < len(texts):
            project.notes.lost.append(f"{name}: variations with a {{placeholder}} or without text")
    return questions
