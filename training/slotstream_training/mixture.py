"""What one epoch trains on: real dialogues, altered afresh each time, and made-up ones."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from slotstream.schema import DONTCARE, Schema
from slotstream.turn import Hypothesis
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.recipes import Recipe
from slotstream_training.synthesis import Synthesiser
from slotstream_training.synthesis.phrasebook import has_grammar
from slotstream_training.synthesis.renaming import Renamer
from slotstream_training.synthesis.swapping import Swapper

# Bots differ in what they send, so a dialogue that has both often loses its text or its acts.
ACTS_ONLY, TEXT_ONLY = 0.35, 0.25
MOST_REPEATS = 24


def with_seen_values(schema: Schema, dialogues: Sequence[Dialogue]) -> Schema:
    """Text slots get the labels' values as examples, once for each dialogue. No bundle stores them."""
    slots = dict(schema.slots)
    for name, slot in schema.slots.items():
        if slot.type == "text":
            held = ({value for turn in d.turns for value in turn.state.get(name, ())} for d in dialogues)
            seen = [value for values in held for value in sorted(values - {DONTCARE})]
            slots[name] = slot.model_copy(update={"values": (*slot.values, *seen)})
    return schema.model_copy(update={"slots": slots})


class Mixture:
    def __init__(self, schema: Schema, real: Sequence[Dialogue], recipe: Recipe) -> None:
        self._real, self._recipe = real, recipe
        real_turns = sum(len(dialogue.turns) for dialogue in real)
        wanted = recipe.least_turns // 2 if has_grammar(schema.language) else recipe.least_turns
        self._repeats = min(max(wanted // max(real_turns, 1), 1), MOST_REPEATS)
        self.synthetic_turns = max(recipe.synthetic_turns, recipe.least_turns - self._repeats * real_turns)
        schema = with_seen_values(schema, real)
        self._swapper = Swapper(schema)
        self._synthesiser = Synthesiser(schema, recipe.phrasebook) if has_grammar(schema.language) else None
        self._renamer = Renamer(schema, self._synthesiser)
        # What the recogniser made of each sentence, every time that somebody said it.
        self._hearings: dict[str | None, list[tuple[Hypothesis, ...]]] = {}
        for labelled in (turn for dialogue in real for turn in dialogue.turns if turn.transcript):
            self._hearings.setdefault(labelled.transcript, []).append(labelled.turn.user)

    def epoch(self, rng: random.Random) -> list[Dialogue]:
        dialogues = [self._alter(dialogue, rng) for dialogue in self._real for _ in range(self._repeats)]
        dialogues += self.made_up(self.synthetic_turns, rng)
        rng.shuffle(dialogues)
        return dialogues

    def made_up(self, turns: int, rng: random.Random) -> Iterator[Dialogue]:
        while self._synthesiser and turns > 0:
            dialogue = self._synthesiser.dialogue(rng)
            turns -= len(dialogue.turns)
            yield dialogue

    def _alter(self, dialogue: Dialogue, rng: random.Random) -> Dialogue:
        recipe, system, user = self._recipe, rng.random(), rng.random()
        if rng.random() < recipe.swapped:
            dialogue = self._renamer.rename(self._swapper.swap(dialogue, rng), rng)
        if self._synthesiser and recipe.restated and rng.random() < recipe.restated:
            dialogue = self._synthesiser.restater.restate(dialogue, rng)

        def vary(labelled: LabelledTurn) -> LabelledTurn:
            turn = labelled.turn
            if system < recipe.without_system:
                turn = turn._replace(system="", system_acts=())
            elif turn.system and turn.system_acts and system > 1 - ACTS_ONLY - TEXT_ONLY:
                turn = turn._replace(system="") if system > 1 - ACTS_ONLY else turn._replace(system_acts=())
            if rng.random() < recipe.reheard and labelled.transcript in self._hearings:
                turn = turn._replace(user=rng.choice(self._hearings[labelled.transcript]))
            if user < recipe.top_only:
                turn = turn._replace(user=turn.user[:1])
            elif user > 1 - recipe.transcribed and labelled.transcript is not None:
                turn = turn._replace(user=(Hypothesis(labelled.transcript),))
            return labelled if turn == labelled.turn else replace(labelled, turn=turn)

        dialogue = replace(dialogue, turns=tuple(map(vary, dialogue.turns)))
        if self._synthesiser and rng.random() < recipe.spliced:
            return self._synthesiser.splice(dialogue, rng)
        return dialogue


def in_batches(dialogues: Sequence[Dialogue], turns: int) -> list[list[Dialogue]]:
    batches: list[list[Dialogue]] = []
    room = 0
    for dialogue in filter(lambda dialogue: dialogue.turns, dialogues):
        if room <= 0:
            batches.append([])
            room = turns
        batches[-1].append(dialogue)
        room -= len(dialogue.turns)
    return batches
