"""Puts exchanges into words and keeps their labels."""

import re
from collections.abc import Sequence
from random import Random

from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.dialogues import LabelledTurn, changed, occasion_of
from slotstream_training.synthesis import parts, prompts
from slotstream_training.synthesis.elaborations import elaborate
from slotstream_training.synthesis.noise import Habits, Noise
from slotstream_training.synthesis.phrasebook import Phrasebook
from slotstream_training.synthesis.prompts import Exchange, Move
from slotstream_training.synthesis.scene import Scene


class Writer:
    """Writes one dialogue, with one user's habits and one bot's style."""

    def __init__(self, book: Phrasebook, noise: Noise, rng: Random) -> None:
        self.scene = Scene(book, rng)
        self.turns: list[LabelledTurn] = []
        self._noise = noise
        self._habits = Habits.draw(rng)
        self._talkative = self.scene.pick((0.0, 0.0, 0.5, 1.0, 1.0))
        self._text, self._acts = self.scene.pick(((True, False),) * 5 + ((True, True), (False, True)))

    def write(self, moves: Sequence[Move], *, editable: bool = True) -> None:
        """Adds one turn, by the first of the moves drawn that the dialogue so far allows."""
        scene, calendar = self.scene, self.scene.book.calendar
        edits = backend_edit(scene) if editable and scene.chance(0.03) else {}
        if edits:
            scene.state, scene.recent = changed(scene.state, edits), ()
        changes = None
        while changes is None:
            scene.voiced.clear()
            if (exchange := scene.pick(moves)(scene)) is not None:
                exchange = elaborate(scene, exchange)
                turn = self._worded(exchange)
                if exchange.changes and self._says_more(turn):
                    continue
                changes = calendar.settled(turn, exchange.changes) if calendar else exchange.changes
        assert exchange is not None
        scene.state, scene.recent = changed(scene.state, changes), tuple(changes)
        if exchange.topic is not None:
            scene.topic = exchange.topic
        self.turns.append(LabelledTurn(turn, scene.state, exchange.requested, edits=edits))

    def _says_more(self, turn: Turn) -> bool:
        """Whether the wording itself holds a value that the label lacks: the "restaurant" of "a Thai restaurant"."""
        nouns = self.scene.book.nouns
        words = set(re.findall(r"\w+", turn.user[0].text.lower())) if nouns else ()
        return any(nouns[word] not in self.scene.voiced for word in words if word in nouns)

    def _worded(self, exchange: Exchange) -> Turn:
        scene, random = self.scene, self.scene.rng.random
        prompt = exchange.prompt
        if prompt is None and scene.chance(self._talkative):
            prompt = prompts.harmless(scene, exchange)
        system, acts = "", list[Act]()
        if prompt and self._text:
            system = self._noise.bot(prompt.subject.say(prompt.rule, random))
        if prompt and self._acts:
            names = {act.act: prompt.subject.say(act.act, random) for act in prompt.acts}
            acts = [act._replace(act=names[act.act]) for act in prompt.acts]
        text = self._noise.user(
            exchange.subject.say(exchange.rule, random), self._habits, scene.rng, scene.verbatim
        )
        dates = scene.book.schema.date_slots
        occasion = occasion_of(scene.today, scene.state, dates) if dates else None
        return Turn((Hypothesis(text),), system, tuple(acts), occasion)

    def values(self) -> dict[str, tuple[str, ...]]:
        return {slot: tuple(values) for slot, values in self.scene.added.items() if values}


def backend_edit(scene: Scene) -> parts.Changes:
    if scene.state and scene.chance(0.5):
        return {scene.pick(list(scene.state)): None}
    profile = scene.pick(list(scene.book.profiles.values()))
    return {profile.name: scene.draw(profile)}
