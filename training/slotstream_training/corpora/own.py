"""A user's own domain: a schema file, and dialogues as JSON Lines."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from slotstream.clock import checked_time, checked_zone, local_day
from slotstream.errors import InvalidFile
from slotstream.files import read_json_lines
from slotstream.schema import ExtraValues
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.corpora.mistakes import Mistake, as_fields, as_list, as_mapping, as_text, as_texts
from slotstream_training.corpora.own_labels import LabelChecker
from slotstream_training.corpora.schema_file import read_schema
from slotstream_training.dialogues import Corpus, Dialogue, LabelledTurn, Split, changed, occasion_of

# `meta` is for the user's own notes, and is not read.
_DIALOGUE_FIELDS = ("id", "turns", "values", "reference_time", "timezone", "meta")
_TURN_FIELDS = (
    "user",
    "system",
    "system_acts",
    "state",
    "requested",
    "method",
    "transcript",
    "edits",
    "meta",
)


def files_named(folder: Path, *names: str) -> list[Path]:
    """In any letter case, so that a folder made on Windows or macOS reads the same here. Lower case is first."""
    return sorted((path for path in folder.iterdir() if path.name.lower() in names), reverse=True)


def open_own(schema_file: Path) -> Corpus:
    schema = read_schema(schema_file)
    checker = LabelChecker(schema)

    def read(split: Split) -> list[Dialogue]:
        if found := files_named(schema_file.parent, f"{split}.jsonl"):
            return _read_dialogues(found[0], checker)
        if misnamed := files_named(schema_file.parent, f"{split}.json", f"{split}.jsonl.txt"):
            raise InvalidFile(f"{misnamed[0]}: dialogues go in {split}.jsonl, one to a line")
        return []

    return Corpus("jsonl", schema, read)


def _read_dialogues(path: Path, checker: LabelChecker) -> list[Dialogue]:
    dialogues = []
    lines: dict[str, int] = {}
    for line, entry in read_json_lines(path):
        try:
            dialogue = _dialogue(entry, f"{path.stem}-line-{line}", checker)
            if lines.setdefault(dialogue.id, line) != line:
                raise Mistake(f"the id {dialogue.id!r} is already used on line {lines[dialogue.id]}")
        except Mistake as mistake:
            raise InvalidFile(f"{path}, line {line}: {_placed(mistake)}") from None
        dialogues.append(dialogue)
    return dialogues


def _placed(mistake: Mistake) -> str:
    return f"{'.'.join(map(str, mistake.keys))}: {mistake}" if mistake.keys else str(mistake)


def _dialogue(entry: object, default_id: str, checker: LabelChecker) -> Dialogue:
    fields = as_fields(entry, _DIALOGUE_FIELDS)
    if not as_list(fields.get("turns"), "turns"):
        raise Mistake("a dialogue needs at least one turn")
    added = {
        checker.slots.require(slot, "values"): tuple(filter(None, as_texts(values, "values", slot)))
        for slot, values in as_mapping(fields.get("values", {}), "values").items()
    }
    turns = []
    for number, turn in enumerate(fields["turns"], 1):
        try:
            turns.append(_turn(turn, added, checker))
        except Mistake as mistake:
            raise Mistake(f"turn {number}: {_placed(mistake)}") from None
    turns = _dated(turns, fields, checker.date_slots)
    return Dialogue(as_text(fields.get("id", default_id), "id"), tuple(turns), added)


def _dated(turns: list[LabelledTurn], fields: dict[str, Any], slots: list[str]) -> list[LabelledTurn]:
    clock = {}
    for name, check in ("reference_time", checked_time), ("timezone", checked_zone):
        try:
            clock[name] = check(as_text(fields[name], name).strip()) if name in fields else None
        except ValueError as error:
            raise Mistake(str(error), name) from None
    if not clock["reference_time"]:
        if any(slot in turn.state for turn in turns for slot in slots):
            raise Mistake(
                'a dialogue with date labels needs the day it took place: "reference_time": "2027-03-01"'
            )
        return turns
    today, states = local_day(**clock), [{}, *(turn.state for turn in turns)]
    return [
        replace(turn, turn=turn.turn._replace(occasion=occasion_of(today, changed(state, turn.edits), slots)))
        for turn, state in zip(turns, states, strict=False)
    ]


def _turn(entry: object, added: ExtraValues, checker: LabelChecker) -> LabelledTurn:
    fields = as_fields(entry, _TURN_FIELDS)
    for name, empty in (("user", '"" for silence'), ("state", "{} when nothing is set")):
        if name not in fields:
            raise Mistake(f"`{name}` is missing; write {empty}")
    user = fields["user"] if isinstance(fields["user"], list) else [fields["user"]]
    acts = as_list(fields.get("system_acts", []), "system_acts")
    turn = Turn(
        tuple(map(_hypothesis, user)), as_text(fields.get("system", ""), "system"), tuple(map(_act, acts))
    )
    asked = {
        checker.requestable.require(n, "requested"): 0 for n in as_texts(fields.get("requested"), "requested")
    }
    method, transcript = (as_text(fields[n], n) if n in fields else None for n in ("method", "transcript"))
    edits = checker.state(fields.get("edits", {}), added, "edits")
    return LabelledTurn(
        turn,
        {slot: values for slot, values in checker.state(fields["state"], added, "state").items() if values},
        requested=tuple(asked) if "requested" in fields else None,
        method=None if method is None else checker.methods.require(method, "method"),
        transcript=transcript,
        edits={slot: values[0] if values else None for slot, values in edits.items()},
    )


def _hypothesis(entry: object) -> Hypothesis:
    if not isinstance(entry, dict):
        return Hypothesis(as_text(entry, "user"))
    fields = as_fields(entry, Hypothesis._fields, "user")
    confidence = fields.get("confidence")
    if confidence is not None and not (isinstance(confidence, int | float) and abs(confidence) < math.inf):
        raise Mistake(f"expected a finite number, not {confidence!r}", "user", "confidence")
    return Hypothesis(as_text(fields.get("text"), "user", "text"), confidence)


def _act(entry: object) -> Act:
    fields = {"act": None} | as_fields(entry, Act._fields, "system_acts")
    return Act(**{name: as_text(value, "system_acts", name) for name, value in fields.items()})
