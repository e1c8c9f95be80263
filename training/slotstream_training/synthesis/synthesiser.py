"""Strings made-up turns into dialogues, alone or among a corpus' own."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from slotstream.schema import Schema
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.dialogues import Dialogue, LabelledTurn, State
from slotstream_training.synthesis import asides, initiatives, parts, prompts, replies
from slotstream_training.synthesis.noise import Habits, Noise
from slotstream_training.synthesis.phrasebook import Phrasebook
from slotstream_training.synthesis.prompts import Exchange
from slotstream_training.synthesis.scene import Scene
from slotstream_training.synthesis.swapping import Swapper

Move = Callable[[Scene], Exchange | None]

_WEIGHTS: dict[Move, int] = {
    initiatives.telling(parts.stated, (0, 0, 1, 1, 1, 2, 2, 3)): 18,
    initiatives.telling(parts.slipped, (0, 0, 1, 2)): 5,
    initiatives.telling(parts.preferred, (0, 0, 0, 1)): 3,
    initiatives.telling(parts.refused, (0, 0, 1)): 3,
    initiatives.telling(parts.waived, (0, 1, 1, 2)): 3,
    initiatives.example: 10,
    initiatives.correct: 16,
    initiatives.retract: 10,
    initiatives.reject: 5,
    initiatives.refer: 20,
    replies.answer: 7,
    replies.shrug: 6,
    replies.choose: 2,
    replies.confirm: 14,
    replies.consider_venue: 5,
    asides.chat: 6,
    asides.digress: 5,
    asides.enquire: 2,
    asides.request: 4,
    asides.off_list: 1,
}
_MOVES = [move for move, weight in _WEIGHTS.items() for _ in range(weight)]
_IDLE_MOVES: list[Move] = [asides.chat, asides.chat, asides.chat, asides.digress]


class _Writer:
    """Writes one dialogue, with one user's habits and one bot's style."""

    def __init__(self, book: Phrasebook, noise: Noise, rng: Random) -> None:
        self.scene = Scene(book, rng)
        self.turns: list[LabelledTurn] = []
        self._noise = noise
        self._habits = Habits.draw(rng)
        self._talkative = self.scene.pick((0.0, 0.0, 0.5, 1.0, 1.0))
        self._text, self._acts = self.scene.pick(((True, False),) * 5 + ((True, True), (False, True)))

    def write(self, moves: list[Move]) -> None:
        scene, random = self.scene, self.scene.rng.random
        edits = backend_edit(scene) if scene.chance(0.03) else {}
        if edits:
            scene.state, scene.recent = _changed(scene.state, edits), ()
        while (exchange := scene.pick(moves)(scene)) is None:
            pass
        if exchange.changes and not exchange.prompt and not exchange.elliptical and scene.chance(0.1):
            exchange = asides.with_digression(scene, exchange)
        prompt = exchange.prompt
        if prompt is None and scene.chance(self._talkative):
            prompt = prompts.harmless(scene, exchange)
        system, acts = "", list[Act]()
        if prompt and self._text:
            system = self._noise.bot(prompt.subject.say(prompt.rule, random))
        if prompt and self._acts:
            names = {act.act: prompt.subject.say(act.act, random) for act in prompt.acts}
            acts = [act._replace(act=names[act.act]) for act in prompt.acts]
        text = self._noise.user(exchange.subject.say(exchange.rule, random), self._habits, scene.rng)
        scene.state, scene.recent = _changed(scene.state, exchange.changes), tuple(exchange.changes)
        if exchange.topic is not None:
            scene.topic = exchange.topic
        turn = Turn((Hypothesis(text),), system, tuple(acts))
        self.turns.append(LabelledTurn(turn, scene.state, exchange.requested, edits=edits))

    def values(self) -> dict[str, tuple[str, ...]]:
        return {slot: tuple(values) for slot, values in self.scene.added.items() if values}


def backend_edit(scene: Scene) -> parts.Changes:
    if scene.state and scene.chance(0.5):
        return {scene.pick(list(scene.state)): None}
    profile = scene.pick(list(scene.book.profiles.values()))
    return {profile.name: scene.draw(profile)}


def _changed(state: State, changes: parts.Changes) -> State:
    merged = state | {slot: () if value is None else (value,) for slot, value in changes.items()}
    return {slot: values for slot, values in merged.items() if values}


class Synthesiser:
    """Every method is deterministic given `rng`. `phrasebook` names a shipped file of domain phrasing."""

    def __init__(self, schema: Schema, phrasebook: str | None = None) -> None:
        self._book = Phrasebook(schema, phrasebook)
        self._noise = Noise(self._book)
        self._swapper = Swapper(self._book)

    def dialogue(self, rng: Random) -> Dialogue:
        """A whole made-up dialogue: mostly one to five turns, now and then with a long idle stretch."""
        writer = _Writer(self._book, self._noise, rng)
        for _ in range(rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 7))):
            writer.write(_MOVES)
            if rng.random() < 0.005:
                for _ in range(rng.randint(10, 25)):
                    writer.write(_IDLE_MOVES)
        return Dialogue(f"synthetic-{rng.getrandbits(48):012x}", tuple(writer.turns), writer.values())

    def splice(self, dialogue: Dialogue, rng: Random) -> Dialogue:
        """A real dialogue with idle turns and backend edits put in, often cut short for a made-up ending.

        Turns that change the state only ever come last, as the real turns after them would contradict them.
        """
        writer = _Writer(self._book, self._noise, rng)
        scene = writer.scene
        scene.added = {slot: list(values) for slot, values in dialogue.values.items()}
        # Where a turn changed the state, its topic is known.
        before = [{}, *(turn.state for turn in dialogue.turns)]
        changed = [
            [s for s, v in t.state.items() if before[i].get(s) != v] for i, t in enumerate(dialogue.turns)
        ]
        cuts = [i + 1 for i, slots in enumerate(changed) if slots]
        cut = scene.pick(cuts) if cuts and scene.chance(0.75) else None
        # Backend edits to slots that the real dialogue has not filled yet, which last until it does.
        edited: parts.Changes = {}
        for turn, slots in zip(dialogue.turns[:cut], changed, strict=False):
            if scene.chance(0.08):
                held = scene.state
                writer.write(_IDLE_MOVES)
                writer.turns[-1] = replace(writer.turns[-1], state=held, edits={})
                scene.state = held
            edits = backend_edit(scene) if scene.chance(0.03) else {}
            edits = {slot: v for slot, v in edits.items() if slot in edited or slot not in scene.state}
            edited = {slot: v for slot, v in (edited | edits).items() if slot not in turn.state}
            scene.state, scene.recent = _changed(turn.state, edited), tuple(slots)
            if slots and slots[-1] in self._book.profiles:
                scene.topic = self._book.profiles[slots[-1]].usage.topic
            writer.turns.append(replace(turn, state=scene.state, edits=edits | turn.edits))
        if cut is not None:
            for _ in range(rng.randint(1, 3)):
                writer.write(_MOVES)
        return Dialogue(dialogue.id, tuple(writer.turns), writer.values())

    def swap_values(self, dialogue: Dialogue, rng: Random) -> Dialogue:
        """A real dialogue with list values replaced by others, alike in its text, acts and labels."""
        return self._swapper.swap(dialogue, rng)
