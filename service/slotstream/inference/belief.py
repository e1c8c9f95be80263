"""The explicit belief: what the tracker graph is told of it, and how the graph's answer changes it."""

from collections.abc import Sequence
from typing import Any

from slotstream.bundle import Manifest
from slotstream.inference.features import Utterance
from slotstream.inference.memory import UNSET, Memory
from slotstream.inference.packing import Arrays, sparse
from slotstream.schema import DONTCARE
from slotstream.text.lexicon import Mention
from slotstream.text.vectors import Floats

# Where a slot's value can come from. After these come its closed values, the other slots, and the mentions.
KEEP, TO_UNSET, TO_DONTCARE, HEARD, CLOSED = 0, 1, 2, 3, 5
# What a slot is told of its belief. The last two are pairs, for the system and the user: whether they have
# mentioned a value before, and the belief in that value.
FILLED, INDIFFERENT, STRONGEST, EDITED, HAS_HEARD, HOLDS_HEARD, SUMMARY = 0, 1, 2, 3, 4, 6, 8

# A slot that is this sure to keep its belief keeps it exactly; else it would leak away over many turns.
# With none of its values mentioned it need be far less sure, or doubts about "ok" would add up to a value.
DEAD_ZONE, UNMENTIONED_DEAD_ZONE = 0.95, 0.75
LEAST_SOURCE = 0.0005
LEAST_VALUE = 0.002
MOST_VALUES = 5
LONGEST_QUOTE = 60

Beliefs = dict[str, dict[str, float]]
Mentions = list[tuple[Mention, Utterance]]
_CERTAINLY_UNSET = {UNSET: 1.0}


def dead_zone(mentioned: Any) -> Any:
    """How much of a slot's sources must leave its value as it is. Training passes a tensor."""
    return UNMENTIONED_DEAD_ZONE + (DEAD_ZONE - UNMENTIONED_DEAD_ZONE) * mentioned


def tempered(values: dict[str, float], temperature: float) -> dict[str, float]:
    """The order stays, and the inverse temperature undoes it. Values too unlikely to list count as one."""
    if temperature == 1:
        return values
    power = 1 / temperature
    raised = [probability**power for probability in values.values()]
    rest = 1 - sum(values.values())
    total = sum(raised) + (rest**power if rest > 1e-9 else 0)
    return {value: share / total for value, share in zip(values, raised, strict=True)}


class BeliefUpdater:
    """A memory holds calibrated probabilities. The network is shown, and mixes, its own."""

    def __init__(self, slots: Sequence[str], manifest: Manifest) -> None:
        self._slots = list(slots)
        self._temperature = manifest.temperature
        self._index = {slot: index for index, slot in enumerate(slots)}
        self._closed = [manifest.closed_values.get(slot, ()) for slot in slots]
        self._copied = CLOSED + max(map(len, self._closed))
        self._mentioned = self._copied + (len(slots) if manifest.copies else 0)

    def describe(self, memories: Sequence[Memory], mentions: list[Mentions], most: int) -> Arrays:
        """`summary` [B, S, SUMMARY], and `held` [B, S, M]: each slot's belief in each mention's value."""
        index, count = self._index, len(self._slots)
        summary: dict[int, float] = {}
        held: dict[int, float] = {}
        for number, (memory, found) in enumerate(zip(memories, mentions, strict=True)):
            first, columns = number * count, {mention.value for mention, _ in found}
            for name in memory.belief:
                if (slot := index.get(name)) is None:
                    continue
                at, values = (first + slot) * SUMMARY, self._own(memory, name)
                summary[at + FILLED] = 1 - values.get(UNSET, 0)
                summary[at + INDIFFERENT] = values.get(DONTCARE, 0)
                summary[at + STRONGEST] = next((p for v, p in values.items() if v and v != DONTCARE), 0)
                for speaker, heard in enumerate(memory.heard):
                    if name in heard:
                        summary[at + HOLDS_HEARD + speaker] = values.get(heard[name], 0)
                if not columns.isdisjoint(values):
                    for column, (mention, _) in enumerate(found):
                        if mention.value in values and mention.slots >> slot & 1:
                            held[(first + slot) * most + column] = values[mention.value]
            for offset, names in enumerate((memory.edited, *memory.heard), start=EDITED):
                for name in names:
                    if name in index:
                        summary[(first + index[name]) * SUMMARY + offset] = 1

        return {
            "summary": sparse((len(memories), count, SUMMARY), summary.items()),
            "held": sparse((len(memories), count, most), held.items()),
        }

    def apply(
        self, memory: Memory, mentions: Mentions, sources: Floats, kept: list[float]
    ) -> tuple[Beliefs, dict[str, str]]:
        """The new beliefs and source words, from the sources' probabilities [S, columns] and what they keep."""
        belief, words = memory.belief, memory.sources
        for slot in [slot for slot, share in enumerate(kept) if share < DEAD_ZONE]:
            if kept[slot] >= dead_zone(any(mention.slots >> slot & 1 for mention, _ in mentions)):
                continue
            name = self._slots[slot]
            values, quotes = self._mix(slot, sources[slot].tolist(), memory, mentions)
            belief, words = belief | {name: values}, words.copy()
            best = next(iter(values))
            if best != next(iter(memory.belief.get(name, _CERTAINLY_UNSET))) or best in quotes:
                words.pop(name, None)
            if best in quotes:
                mention, utterance = quotes[best]
                words[name] = utterance.match.tokens.quote(mention.start, mention.end)[:LONGEST_QUOTE]
            if values.keys() == {UNSET}:
                del belief[name]
        return belief, words

    def _own(self, memory: Memory, slot: str) -> dict[str, float]:
        return tempered(memory.belief.get(slot, _CERTAINLY_UNSET), 1 / self._temperature)

    def _mix(
        self, slot: int, row: list[float], memory: Memory, mentions: Mentions
    ) -> tuple[dict[str, float], dict[str, tuple[Mention, Utterance]]]:
        name = self._slots[slot]
        mixed: dict[str, float] = {}
        quotes = {}
        for share, column in sorted([(share, c) for c, share in enumerate(row) if share > LEAST_SOURCE]):
            if column >= self._mentioned:
                mention, utterance = mentions[column - self._mentioned]
                quotes[mention.value] = mention, utterance
                values = {mention.value: 1.0}
            elif column >= self._copied:
                values = self._own(memory, self._slots[column - self._copied])
            elif column >= CLOSED:
                values = {self._closed[slot][column - CLOSED]: 1.0}
            elif column >= HEARD:
                values = {memory.heard[column - HEARD][name]: 1.0}
            elif column == KEEP:
                values = self._own(memory, name)
            else:
                values = {UNSET if column == TO_UNSET else DONTCARE: 1.0}
            for value, probability in values.items():
                mixed[value] = mixed.get(value, 0) + share * probability
        if not mixed:  # Spread so thinly over very many mentions that none stands out.
            return memory.belief.get(name, _CERTAINLY_UNSET), {}
        ranked = sorted(mixed, key=mixed.__getitem__, reverse=True)[:MOST_VALUES]
        ranked = ranked[:1] + [value for value in ranked[1:] if mixed[value] >= LEAST_VALUE]
        # Rounded down, so that they never sum to more than one.
        calibrated = tempered({value: mixed[value] for value in ranked}, self._temperature)
        return {value: int(probability * 1e4) / 1e4 for value, probability in calibrated.items()}, quotes
