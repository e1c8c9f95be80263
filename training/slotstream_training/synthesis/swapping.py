"""Replaces a real dialogue's values by others, so that a model learns the sentence and not the value."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from random import Random

from slotstream.schema import Schema
from slotstream.text.lexicon import Kind
from slotstream.text.matcher import Matcher
from slotstream.turn import Turn
from slotstream_training.dialogues import Dialogue, LabelledTurn

# The few values of a short list are all common, and the words around them depend on which it is.
_SHORTEST_LIST = 7
_SHARE_SWAPPED = 0.7

# Start and end in the text, and the value.
Span = tuple[int, int, str]


class Swapper:
    def __init__(self, schema: Schema) -> None:
        self._matcher = Matcher(schema)
        self._slots = {
            name: (slot.values, frozenset(slot.values))
            for name, slot in schema.slots.items()
            if slot.type == "list"
        }
        # The same corpus comes round every epoch.
        self._find = lru_cache(maxsize=1 << 18)(self._mentions)

    def swap(self, dialogue: Dialogue, rng: Random) -> Dialogue:
        """Only values that were spelt out by the turn that first labels them are swapped."""
        owners: dict[str, list[str]] = {}
        said: set[str] = set()
        fixed: set[str] = set()
        for labelled in dialogue.turns:
            turn = labelled.turn
            for text in (turn.system, *(hypothesis.text for hypothesis in turn.user[:1])):
                said.update(value for _, _, value in self._find(text)[1])
            for slot, values in labelled.state.items():
                if len(values) > 1 or values[0] not in said or slot not in self._slots:
                    fixed.update(values)
                elif slot not in owners.setdefault(values[0], []):
                    owners[values[0]].append(slot)
        swaps: dict[str, str] = {}
        for value, slots in owners.items():
            options = min((self._slots[slot][0] for slot in slots), key=len)
            if value in fixed or len(options) < _SHORTEST_LIST or rng.random() > _SHARE_SWAPPED:
                continue
            new = rng.choice(options)
            if new not in said and new not in fixed and all(new in self._slots[slot][1] for slot in slots):
                swaps[value] = new
                said.add(new)
        return rewritten(dialogue, lambda text: self._text(text, swaps), swaps) if swaps else dialogue

    def _mentions(self, text: str) -> tuple[str, tuple[Span, ...]]:
        """The text as the matcher has it, and the outermost mentions in it."""
        match = self._matcher.match(text)
        spans: list[Span] = []
        for mention in sorted(match.mentions, key=lambda mention: (mention.start, -mention.end)):
            if mention.kind in (Kind.EXACT, Kind.SYNONYM, Kind.INFLECTED):
                start, end = match.tokens.span(mention.start, mention.end)
                if not spans or start >= spans[-1][1]:
                    spans.append((start, end, mention.value))
        return match.tokens.text, tuple(spans)

    def _text(self, text: str, swaps: dict[str, str]) -> str:
        text, spans = self._find(text)
        for start, end, value in reversed(spans):
            if value in swaps:
                text = text[:start] + swaps[value] + text[end:]
        return text


def rewritten(dialogue: Dialogue, rewrite: Callable[[str], str], swaps: Mapping[str, str]) -> Dialogue:
    """With every text put through `rewrite`, and the labels through `swaps`."""

    def swap(labelled: LabelledTurn) -> LabelledTurn:
        user, system, acts, occasion = labelled.turn
        turn = Turn(
            tuple(hypothesis._replace(text=rewrite(hypothesis.text)) for hypothesis in user),
            rewrite(system),
            tuple(act._replace(value=rewrite(act.value)) if act.value else act for act in acts),
            occasion,
        )
        return replace(
            labelled,
            turn=turn,
            state={slot: tuple(swaps.get(v, v) for v in values) for slot, values in labelled.state.items()},
            transcript=labelled.transcript and rewrite(labelled.transcript),
            edits={slot: value and swaps.get(value, value) for slot, value in labelled.edits.items()},
        )

    return replace(dialogue, turns=tuple(map(swap, dialogue.turns)))
