"""Moves MultiWOZ's training labels toward what the user plainly meant.

The original labels were a by-product of the wizard's database searches, so they come late, miss accepted venues
and record the wizard's own choices. These rules were derived from the training split and are for it alone.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from slotstream.schema import Schema
from slotstream.text.matcher import Matcher
from slotstream_training.corpora.repair import statements, unfounded, venues
from slotstream_training.corpora.repair.reading import Reading
from slotstream_training.corpora.wording import wording
from slotstream_training.dialogues import Dialogue

# In order: what is unfounded goes first, so that no later rule builds on it.
REPAIRS: tuple[Callable[[Reading], None], ...] = (
    statements.swap_misplaced,
    unfounded.drop_unsaid,
    unfounded.drop_system_values,
    unfounded.drop_generic_hotel,
    unfounded.drop_unasked_dontcare,
    unfounded.keep_vanished,
    statements.add_late,
    statements.add_stated,
    statements.add_no_preference,
    venues.add_chosen_venues,
    venues.add_booked_venues,
)
# A word that the corpus uses this often is no typo.
_REAL_WORD_COUNT = 12


def repair_labels(
    dialogues: Sequence[Dialogue],
    schema: Schema,
    tally: Counter[str] | None = None,
    repairs: Sequence[Callable[[Reading], None]] = REPAIRS,
) -> list[Dialogue]:
    """`tally` gains, under each repair's name, the number of labels (one slot in one turn) that it changed."""
    if schema.slots.keys() != wording("multiwoz").keys():
        raise ValueError("label repair is for MultiWOZ's 30 slots only")
    matcher = matcher_for(dialogues, schema)
    repaired = []
    for dialogue in dialogues:
        reading = Reading(dialogue, matcher)
        for repair in repairs:
            before = {slot: labels.copy() for slot, labels in reading.labels.items()}
            repair(reading)
            if tally is not None:
                pairs = (zip(before[slot], labels, strict=True) for slot, labels in reading.labels.items())
                tally[repair.__name__] += sum(old != new for pair in pairs for old, new in pair)
        repaired.append(reading.dialogue())
    return repaired


def matcher_for(dialogues: Sequence[Dialogue], schema: Schema) -> Matcher:
    texts = (
        text for d in dialogues for t in d.turns for text in (t.turn.system, *(h.text for h in t.turn.user))
    )
    counts = Counter(word.strip(".,?!").replace("'", "") for text in texts for word in text.lower().split())
    return Matcher(schema, {word for word, count in counts.items() if count >= _REAL_WORD_COUNT})
