"""Learns other words for listed values from the turns that set a value without mentioning it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import JaroWinkler

from slotstream.inference.features import system_text
from slotstream.schema import Schema
from slotstream.text.matcher import Matcher
from slotstream.text.tokens import fold
from slotstream_training.dialogues import Dialogue, State

# A phrase needs this many turns that nothing else explains, or one if it is spelt much like the value.
_LEAST_TURNS, _ALIKE = 3, 0.82
# Of a phrase's uses, the shares in which the slot has the value, and in which nothing else explains it.
_LEAST_PRECISION, _LEAST_NEEDED = 0.7, 0.25


class _Said(NamedTuple):
    # The user's words and pairs of words that are no value already.
    phrases: frozenset[str]
    state: State
    # The slots that get a value which neither side has spelt out in this turn or the one before.
    unexplained: list[str]


def with_learned_synonyms(schema: Schema, dialogues: Sequence[Dialogue]) -> Schema:
    turns, slots = _read(schema, dialogues), dict(schema.slots)
    uses: dict[str, list[State]] = defaultdict(list)
    puzzles: dict[tuple[str, str], list[frozenset[str]]] = defaultdict(list)
    for said in turns:
        for phrase in said.phrases:
            uses[phrase].append(said.state)
        for name in said.unexplained:
            puzzles[name, said.state[name][0]].append(said.phrases)
    for (name, value), unexplained in puzzles.items():
        slot = slots[name]
        if learned := _explain(name, value, unexplained, uses):
            synonyms = slot.synonyms | {value: (*slot.synonyms.get(value, ()), *learned)}
            slots[name] = slot.model_copy(update={"synonyms": synonyms})
    return schema.model_copy(update={"slots": slots})


def _read(schema: Schema, dialogues: Sequence[Dialogue]) -> list[_Said]:
    matcher, turns = Matcher(schema), []
    lists = {name: set(slot.values) for name, slot in schema.slots.items() if slot.type == "list"}
    for dialogue in dialogues:
        before: State = {}
        earlier: set[str] = set()
        for labelled in dialogue.turns:
            user = matcher.match(labelled.turn.user[0].text if labelled.turn.user else "")
            spelt = {m.value for m in (*user.mentions, *matcher.match(system_text(labelled.turn)).mentions)}
            taken = {at for m in user.mentions for at in range(m.start, m.end)}
            words = [word if word.isalpha() and at not in taken else "" for at, word in enumerate(user.words)]
            pairs = (f"{one} {other}" for one, other in pairwise(words) if one and other)
            unexplained = [
                name
                for name, (value, *_) in labelled.state.items()
                if value in lists.get(name, ()) and value not in (*spelt, *earlier, *before.get(name, ()))
            ]
            turns.append(
                _Said(
                    frozenset(phrase for phrase in (*words, *pairs) if len(phrase) > 1),
                    labelled.state,
                    unexplained,
                )
            )
            before, earlier = labelled.state, spelt
    return turns


def _explain(name: str, value: str, turns: list[frozenset[str]], uses: dict[str, list[State]]) -> list[str]:
    """Greedily: the phrase that accounts for most of the turns, then the same for those left."""
    spelling = fold(value)

    def precision(phrase: str) -> float:
        return sum(value in state.get(name, ()) for state in uses[phrase]) / len(uses[phrase])

    def alike(phrase: str) -> bool:
        return " " not in phrase and JaroWinkler.similarity(phrase, spelling) >= _ALIKE

    shares = {
        phrase: share
        for phrase, count in Counter(phrase for phrases in turns for phrase in phrases).items()
        if count >= _LEAST_NEEDED * len(uses[phrase]) and (share := precision(phrase)) >= _LEAST_PRECISION
    }
    learned: list[str] = []
    while True:
        counts = Counter(phrase for phrases in turns for phrase in phrases & shares.keys())
        ranked = [
            (alike(phrase), count * shares[phrase] ** 2, -len(phrase), phrase)
            for phrase, count in counts.items()
            if count >= _LEAST_TURNS or alike(phrase)
        ]
        if not ranked:
            return learned
        learned.append(best := max(ranked)[-1])
        turns = [phrases for phrases in turns if best not in phrases]
