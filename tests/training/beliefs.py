"""Outcomes made from given beliefs, so that a score can be checked by arithmetic."""

from slotstream.inference.memory import Memory
from slotstream.turn import Hypothesis, Turn
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.evaluation.outcomes import pair


def outcomes(*turns):
    """A turn is (labels, belief), where a label may be `a|b`."""
    labelled = [
        LabelledTurn(Turn((Hypothesis("words"),)), {slot: tuple(v.split("|")) for slot, v in labels.items()})
        for labels, _ in turns
    ]
    return pair(Dialogue("d", tuple(labelled)), [Memory(belief=belief) for _, belief in turns])
