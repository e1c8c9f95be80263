"""What the benchmarks send: real dev dialogues, and the same at ten times the size."""

from pathlib import Path
from typing import Any

from slotstream.turn import Turn
from slotstream_training.corpora import open_corpus

CORPORA = {"restaurant": "woz", "multiwoz": "multiwoz21", "dstc2": "dstc2"}
Dialogues = list[list[Turn]]


def dev_dialogues(data: Path, model: str) -> Dialogues:
    return [[t.turn for t in dialogue.turns] for dialogue in open_corpus(data / CORPORA[model]).read("dev")]


def enlarged(dialogues: Dialogues, times: int = 10) -> Dialogues:
    """Each utterance repeated, so that it also holds that many times the mentions."""

    def enlarge(turn: Turn) -> Turn:
        user = tuple(h._replace(text=" ".join([h.text] * times)) for h in turn.user)
        return turn._replace(user=user, system=" ".join([turn.system] * times))

    return [[enlarge(turn) for turn in turns] for turns in dialogues]


def fields(turn: Turn) -> dict[str, Any]:
    """A turn as the HTTP and Python interfaces take it."""
    user = turn.user[0].text if len(turn.user) == 1 else [hypothesis._asdict() for hypothesis in turn.user]
    acts = {"system_acts": [act._asdict() for act in turn.system_acts]} if turn.system_acts else {}
    return {"system": turn.system, "user": user, **acts}
