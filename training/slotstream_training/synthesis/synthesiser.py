"""Strings made-up turns into dialogues, alone or among a corpus' own."""

from dataclasses import replace
from functools import cached_property
from random import Random

from slotstream.schema import Schema
from slotstream_training.dialogues import Dialogue, changed
from slotstream_training.synthesis import asides, initiatives, parts, references, replies, revisions
from slotstream_training.synthesis.noise import Noise
from slotstream_training.synthesis.phrasebook import Phrasebook
from slotstream_training.synthesis.prompts import Move
from slotstream_training.synthesis.restating import Restater
from slotstream_training.synthesis.scene import Scene
from slotstream_training.synthesis.writer import Writer, backend_edit


def _weighted(weights: dict[Move, int]) -> tuple[Move, ...]:
    return tuple(move for move, weight in weights.items() for _ in range(weight))


_STATING = initiatives.telling(parts.stated, (0, 0, 1, 1, 1, 2, 2, 3))
# A move that the dialogue does not allow is drawn again, so those that need a filled slot weigh more.
_MOVES = _weighted(
    {
        _STATING: 20,
        initiatives.telling(parts.slipped, (0, 0, 1, 2)): 5,
        initiatives.telling(parts.preferred, (0, 0, 0, 1)): 4,
        initiatives.telling(parts.refused, (0, 0, 1)): 4,
        initiatives.telling(parts.waived, (0, 1, 1, 1, 2)): 5,
        initiatives.repeat: 6,
        initiatives.example: 10,
        initiatives.broach: 2,
        initiatives.route: 4,
        initiatives.both_or_neither: 4,
        revisions.correct: 20,
        revisions.retract: 13,
        revisions.reject: 6,
        revisions.waive_two: 1,
        references.refer: 10,
        replies.answer: 7,
        replies.shrug: 8,
        replies.evade: 2,
        replies.choose: 4,
        replies.confirm: 16,
        replies.consider_venue: 5,
        replies.on_new_topic(replies.answer): 1,
        replies.on_new_topic(replies.shrug): 1,
        replies.on_new_topic(replies.confirm): 2,
        replies.on_new_topic(replies.consider_venue): 1,
        asides.chat: 6,
        asides.answer_idly: 2,
        asides.digress: 5,
        asides.enquire: 2,
        asides.request: 4,
        asides.off_list: 1,
    }
)
_PREPARING = _weighted({references.prepare: 9, _STATING: 1})
_REFERRING = _weighted({references.refer: 9, _STATING: 1})
_IDLE = _weighted({asides.chat: 6, asides.answer_idly: 1, asides.digress: 2})
# The recurrent state drifts over many like turns, unless training has had such stretches.
_STRETCHES = _IDLE, _weighted({initiatives.repeat: 20, _STATING: 1}), _MOVES


class Synthesiser:
    """Every method is deterministic given `rng`. `phrasebook` names a shipped file of domain phrasing."""

    def __init__(self, schema: Schema, phrasebook: str | None = None) -> None:
        self._book = Phrasebook(schema, phrasebook)
        self._noise = Noise(self._book)
        self._moves = _MOVES + (initiatives.period,) * 16 * (len(schema.date_slots) > 1)

    @cached_property
    def restater(self) -> Restater:
        """Made on demand: it indexes every listed value, and most recipes never restate."""
        return Restater(self._book, self._noise)

    def dialogue(self, rng: Random) -> Dialogue:
        """A whole made-up dialogue: mostly one to five turns, now and then with a long stretch."""
        writer = Writer(self._book, self._noise, rng)
        # Left to chance, few dialogues would have the two topics that coreference needs.
        if len(self._book.topics) > 1 and rng.random() < 0.2:
            for _ in range(rng.randint(1, 2)):
                writer.write(_PREPARING)
            writer.write(_REFERRING)
        for _ in range(rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 7)) - len(writer.turns)):
            writer.write(self._moves)
            if rng.random() < 0.012:
                moves = rng.choice(_STRETCHES)
                for _ in range(rng.randint(10, 25)):
                    writer.write(moves)
        return Dialogue(f"synthetic-{rng.getrandbits(48):012x}", tuple(writer.turns), writer.values())

    def any_text(self, slot: str, rng: Random) -> str:
        return Scene(self._book, rng).any_text(self._book.profiles[slot])

    def splice(self, dialogue: Dialogue, rng: Random) -> Dialogue:
        """A real dialogue with idle turns and backend edits put in, often cut short for a made-up ending.

        Turns that change the state only ever come last, as the real turns after them would contradict them.
        """
        writer = Writer(self._book, self._noise, rng)
        scene = writer.scene
        scene.added = {slot: list(values) for slot, values in dialogue.values.items()}
        if dialogue.turns and (occasion := dialogue.turns[0].turn.occasion):
            scene.today = occasion.today
        # Where a turn changed the state, its topic is known.
        before = [{}, *(turn.state for turn in dialogue.turns)]
        touched = [
            [s for s, v in t.state.items() if before[i].get(s) != v] for i, t in enumerate(dialogue.turns)
        ]
        cuts = [i + 1 for i, slots in enumerate(touched) if slots]
        cut = scene.pick(cuts) if cuts and scene.chance(0.75) else None
        # Backend edits to slots that the real dialogue has not filled yet, which last until it does.
        edited: parts.Changes = {}
        for turn, slots in zip(dialogue.turns[:cut], touched, strict=False):
            if scene.chance(0.08):
                writer.write(_IDLE, editable=False)
            edits = backend_edit(scene) if scene.chance(0.03) else {}
            edits = {slot: v for slot, v in edits.items() if slot in edited or slot not in scene.state}
            edited = {slot: v for slot, v in (edited | edits).items() if slot not in turn.state}
            scene.state, scene.recent = changed(turn.state, edited), tuple(slots)
            if slots and slots[-1] in self._book.profiles:
                scene.topic = self._book.profiles[slots[-1]].usage.topic
            writer.turns.append(replace(turn, state=scene.state, edits=edits | turn.edits))
        if cut is not None:
            for _ in range(rng.randint(1, 3)):
                writer.write(self._moves)
        return Dialogue(dialogue.id, tuple(writer.turns), writer.values())
