"""The fixed lists that a classifier is built on: words, machine-act features, and each slot's values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from slotstream.inference.features import system_text
from slotstream.inference.memory import UNSET
from slotstream.schema import DONTCARE, Schema
from slotstream.text.language import language_for
from slotstream.text.tokens import tokenise
from slotstream.turn import Act, Turn
from slotstream_training.dialogues import Dialogue
from slotstream_training.evaluation.spelling import value_key

# Rarer words stand for the unknown ones, unless they spell a value.
LEAST_COUNT = 2
MOST_WORDS, MOST_ACT_FEATURES, LONGEST_GRAM = 20_000, 2000, 3


@dataclass(frozen=True)
class Inventory:
    # A word's id is its place here, from one.
    vocabulary: tuple[str, ...]
    # Runs of words in the machine's acts: "inform", "inform food", "inform food thai", "food thai", ...
    grams: tuple[tuple[str, ...], ...]
    # The words of the acts' names. Data with no acts has none, and then `grams` come from the system's text.
    act_words: tuple[str, ...]
    values: dict[str, tuple[str, ...]]

    @cached_property
    def classes(self) -> dict[str, tuple[str, ...]]:
        return {slot: (UNSET, DONTCARE, *values) for slot, values in self.values.items()}

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary, start=1)}

    @property
    def end_of_turn(self) -> int:
        """The id of <eos>. The next one is <mact>."""
        return len(self.vocabulary) + 1


def take_inventory(schema: Schema, dialogues: Sequence[Dialogue]) -> Inventory:
    language = language_for(schema.language)
    labelled = [turn for dialogue in dialogues for turn in dialogue.turns]

    def words(text: str) -> list[str]:
        return [word for word in tokenise(text, language).words if word.split() == [word]]

    values = {}
    for name, slot in schema.slots.items():
        seen = sorted({value for turn in labelled for value in turn.state.get(name, ())})
        spellings: dict[str, str] = {}
        for value in *slot.choices, *seen:
            spellings.setdefault(value_key(name, value), value)
        values[name] = tuple(value for key, value in spellings.items() if key not in (UNSET, DONTCARE))

    counts: Counter[str] = Counter()
    for turn in labelled:
        for text in system_text(turn.turn), *(h.text for h in turn.turn.user[:1]), turn.transcript or "":
            counts.update(words(text))
    spelling = {word for listed in values.values() for value in listed for word in words(value)}
    common = [word for word, count in counts.most_common() if count >= LEAST_COUNT or word in spelling]
    vocabulary = tuple(common[:MOST_WORDS])

    acts: Counter[Act] = Counter(act for turn in labelled for act in turn.turn.system_acts)
    phrases = Counter({system_text(Turn((), "", (act,))): count for act, count in acts.items()})
    known, grams = set(vocabulary), Counter[tuple[str, ...]]()
    for phrase, count in (phrases or Counter(turn.turn.system for turn in labelled)).items():
        run = words(phrase)
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST_GRAM, len(run)) + 1):
                if known.issuperset(run[start:end]):
                    grams[tuple(run[start:end])] += count
    return Inventory(
        vocabulary,
        tuple(gram for gram, _ in grams.most_common(MOST_ACT_FEATURES)),
        tuple(sorted({word for act in acts for word in words(act.act)} & known)),
        values,
    )
