"""Scores a tracker on labelled dialogues, through the engine that serves it."""

from collections.abc import Sequence

from msgspec.structs import replace

from slotstream.inference.engine import Engine
from slotstream_training.dialogues import Dialogue
from slotstream_training.evaluation.outcomes import run
from slotstream_training.evaluation.report import Report
from slotstream_training.evaluation.scores import score

__all__ = ["Report", "evaluate"]


def evaluate(engine: Engine, dialogues: Sequence[Dialogue], worst: int = 10) -> Report:
    report = score(run(engine, dialogues), engine.schema.slots, worst)
    return report if engine.schema.requestable else replace(report, requested=None)
