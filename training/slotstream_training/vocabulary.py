"""Chooses the words that get a learned vector beside their pretrained one."""

from collections import Counter
from collections.abc import Iterable

from slotstream.inference.features import system_text, word_class
from slotstream.schema import Schema
from slotstream.text.matcher import Matcher
from slotstream.text.tokens import tokenise
from slotstream.text.vectors import Vectors
from slotstream_training.dialogues import Dialogue

MOST_WORDS = 4000
LEAST_COUNT = 4
# A word that looks like a typo of a value is a word in its own right only if it is this common.
LEAST_LOOKALIKE_COUNT, LEAST_LOOKALIKE_SHARE = 20, 0.2


def build_vocabulary(schema: Schema, vectors: Vectors, dialogues: Iterable[Dialogue]) -> list[str]:
    """Commonest first. Typos stay out, since a word in the vocabulary is never mended."""
    matcher = Matcher(schema)
    counts: Counter[str] = Counter()
    for dialogue in dialogues:
        for labelled in dialogue.turns:
            for text in system_text(labelled.turn), *(hypothesis.text for hypothesis in labelled.turn.user):
                counts.update(map(word_class, tokenise(text, matcher.language).words))

    def is_typo(word: str) -> bool:
        meant = None if word in vectors.words else matcher.misspells(word)
        return bool(meant) and counts[word] < max(
            LEAST_LOOKALIKE_COUNT, LEAST_LOOKALIKE_SHARE * counts[meant or ""]
        )

    common = (word for word, count in counts.most_common() if count >= LEAST_COUNT)
    return [word for word in common if word.split() == [word] and not is_typo(word)][:MOST_WORDS]
