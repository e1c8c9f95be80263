"""Runs the serving engine over labelled dialogues, and sets each turn's belief beside its label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from slotstream.errors import InvalidInput
from slotstream.inference.engine import Engine, Prepared
from slotstream.inference.memory import UNSET, Memory
from slotstream.tracking.rules import occasion_after
from slotstream.turn import Hypothesis
from slotstream_training.dialogues import Dialogue, LabelledTurn, State
from slotstream_training.evaluation.spelling import is_right, same_value


@dataclass(frozen=True, slots=True)
class Outcome:
    dialogue: Dialogue
    index: int
    before: Memory
    after: Memory

    @property
    def labelled(self) -> LabelledTurn:
        return self.dialogue.turns[self.index]

    @property
    def gold(self) -> State:
        return self.labelled.state

    @property
    def earlier_gold(self) -> State:
        return self.dialogue.turns[self.index - 1].state if self.index else {}

    def slots(self) -> list[str]:
        """Those that are not certainly and rightly unset."""
        return sorted(self.gold.keys() | self.after.belief.keys())

    def best(self, slot: str) -> tuple[str, float]:
        return next(iter(self.after.belief.get(slot, {UNSET: 1.0}).items()))

    def wrong_slots(self) -> list[str]:
        return [slot for slot in self.slots() if not is_right(slot, self.best(slot)[0], self.gold)]

    def changed_slots(self) -> list[str]:
        """By the labels. One more accepted spelling of the same value is no change."""
        old, new = self.earlier_gold, self.gold
        return [
            slot
            for slot in sorted(old.keys() | new.keys())
            if not any(same_value(slot, a, b) for a in old.get(slot, ()) for b in new.get(slot, ()))
        ]


def run(engine: Engine, dialogues: Sequence[Dialogue]) -> list[Outcome]:
    """Every turn, scored or not, in order."""
    places = ([(dialogue, index) for index in range(len(dialogue.turns))] for dialogue in dialogues)
    walks = engine.walk(places, partial(_ready, engine), lambda place, *memories: Outcome(*place, *memories))
    return [outcome for outcomes in walks for outcome in outcomes]


def pair(dialogue: Dialogue, memories: Sequence[Memory]) -> list[Outcome]:
    steps = zip([Memory(), *memories], memories, strict=False)
    return [Outcome(dialogue, index, before, after) for index, (before, after) in enumerate(steps)]


def with_input(
    dialogues: Sequence[Dialogue],
    *,
    one_best: bool = False,
    no_system: bool = False,
    transcripts: bool = False,
) -> list[Dialogue]:
    """The same dialogues as a bot with less, or better, information would send them."""
    if transcripts and not any(t.transcript is not None for d in dialogues for t in d.turns):
        raise InvalidInput("these dialogues have no transcripts apart from the text that is tracked anyway")

    def changed(labelled: LabelledTurn) -> LabelledTurn:
        turn = labelled.turn
        if transcripts and labelled.transcript is not None:
            turn = turn._replace(user=(Hypothesis(labelled.transcript),))
        elif one_best:
            turn = turn._replace(user=tuple(Hypothesis(best.text, 1.0) for best in turn.user[:1]))
        return replace(labelled, turn=turn._replace(system="", system_acts=()) if no_system else turn)

    return [replace(dialogue, turns=tuple(map(changed, dialogue.turns))) for dialogue in dialogues]


def _ready(engine: Engine, place: tuple[Dialogue, int], memory: Memory) -> tuple[Memory, Prepared]:
    dialogue, index = place
    turn, memory = (
        dialogue.turns[index].turn,
        engine.edit(memory, dialogue.turns[index].edits, dialogue.values),
    )
    if turn.occasion:
        # The data's occasion holds the labelled dates, and a served model has only its own to count from.
        turn = turn._replace(occasion=occasion_after(memory, turn.occasion.today, engine))
    return memory, engine.prepare(turn, dialogue.values)
