"""How early in an utterance the state becomes right, and how steady it is (paper, Table 4 and Figure 2)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from slotstream.inference.engine import Engine
from slotstream.turn import Hypothesis
from slotstream_training.evaluation.outcomes import Outcome
from slotstream_training.evaluation.spelling import agrees, is_right

SHARES = range(0, 101, 10)


class Timing(NamedTuple):
    """The number of words after which a slot's new value was first right, and after which it stayed right."""

    first_correct: int
    first_stable: int
    words: int


@dataclass
class Incrementality:
    turns: int = 0
    # Percent of the words heard -> turns whose whole state is then right.
    right: dict[int, int] = field(default_factory=lambda: dict.fromkeys(SHARES, 0))
    # By slot, for each change of label that the tracker has right at the turn's end.
    timings: defaultdict[str, list[Timing]] = field(default_factory=lambda: defaultdict(list))
    words: int = 0
    # Words that alter the state, and those whose alteration does not last to the turn's end.
    flips: int = 0
    revoked: int = 0

    def add(self, outcome: Outcome, states: Sequence[dict[str, str]]) -> None:
        """`states[n]` is the state after n words."""
        words, gold = len(states) - 1, outcome.gold
        self.turns += 1
        self.words += words
        for share in SHARES:
            self.right[share] += agrees(states[share * words // 100], gold)
        for slot in outcome.changed_slots():
            right = [is_right(slot, state.get(slot, ""), gold) for state in states]
            if right[-1] and words:
                stable = max((heard + 1 for heard, is_ in enumerate(right) if not is_), default=0)
                self.timings[slot].append(Timing(right.index(True), stable, words))
        for heard, (old, new) in enumerate(pairwise(states), 1):
            altered = [slot for slot in old.keys() | new.keys() if old.get(slot) != new.get(slot)]
            self.flips += bool(altered)
            self.revoked += any(later.get(s) != new.get(s) for s in altered for later in states[heard:])


def incrementality(engine: Engine, outcomes: Sequence[Outcome]) -> Incrementality:
    """Replays each scored turn word by word, as a stream of partials of its top hypothesis."""
    found = Incrementality()
    for outcome in outcomes:
        if outcome.labelled.scored:
            turn, values = outcome.labelled.turn, outcome.dialogue.values
            words = turn.user[0].text.split() if turn.user else []
            partials = (turn._replace(user=(Hypothesis(" ".join(words[:n])),)) for n in range(len(words) + 1))
            memories = engine.step(
                [(outcome.before, engine.prepare(partial, values)) for partial in partials]
            )
            found.add(outcome, [memory.state() for memory in memories])
    return found
