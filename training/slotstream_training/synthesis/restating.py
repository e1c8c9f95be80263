"""Gives a real dialogue a bot that says back what it has understood so far, as many do before each question."""

from dataclasses import replace
from random import Random

from slotstream.schema import DONTCARE
from slotstream.text.matcher import Matcher
from slotstream.turn import Act, Turn
from slotstream_training.dialogues import Dialogue
from slotstream_training.synthesis import prompts
from slotstream_training.synthesis.noise import Noise
from slotstream_training.synthesis.phrasebook import Phrasebook
from slotstream_training.synthesis.scene import Scene

_SHARE_OF_TURNS = 0.6


class Restater:
    """The bot goes by the top hypothesis, so it is wrong whenever the recogniser is. No label changes."""

    def __init__(self, book: Phrasebook, noise: Noise) -> None:
        self._book, self._noise, self._matcher = book, noise, Matcher(book.schema)

    def restate(self, dialogue: Dialogue, rng: Random) -> Dialogue:
        scene, turns = Scene(self._book, rng), []
        understood: dict[str, str] = {}
        for labelled in dialogue.turns:
            turn = labelled.turn
            if understood and scene.chance(_SHARE_OF_TURNS):
                labelled = replace(labelled, turn=self._restated(scene, turn, understood))
            turns.append(labelled)
            understood |= {slot: DONTCARE for slot, values in labelled.state.items() if values == (DONTCARE,)}
            for mention in self._matcher.match(turn.user[0].text if turn.user else "").mentions:
                understood |= {
                    s: mention.value for s, bit in self._matcher.slots.items() if mention.slots >> bit & 1
                }
        return replace(dialogue, turns=tuple(turns))

    def _restated(self, scene: Scene, turn: Turn, understood: dict[str, str]) -> Turn:
        random = scene.rng.random
        profiles = scene.some([self._book.profiles[slot] for slot in understood], 3)
        speaker = scene.about(profiles[0])
        sentences = [
            scene.about(p).say("bot_echo_any", random) for p in profiles if understood[p.name] == DONTCARE
        ]
        if values := [(p, understood[p.name]) for p in profiles if understood[p.name] != DONTCARE]:
            prompt = prompts.about_values(scene, "bot_echo", "act_echo", values)
            sentences.insert(0, prompt.subject.say(prompt.rule, random))
        name = speaker.say("act_restate", random)
        acts = [Act(name, profile.name, understood[profile.name]) for profile in profiles]
        if scene.chance(0.5):
            counted = speaker.say("counted", random)
            acts.append(Act(speaker.say("act_inform", random), counted, str(scene.rng.randint(1, 120))))
        together = (*acts, *turn.system_acts) if scene.chance(0.5) else (*turn.system_acts, *acts)
        return turn._replace(
            system=turn.system and f"{self._noise.bot(' '.join(sentences))} {turn.system}",
            system_acts=turn.system_acts and together,
        )
