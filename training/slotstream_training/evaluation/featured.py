"""DSTC2's featured metrics (schedule 2, label scheme A), and the file that the challenge's own scorer reads."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from slotstream.inference.memory import UNSET
from slotstream_training.corpora.dstc import Record, heard_acts, read_calls, system_acts
from slotstream_training.dialogues import Split
from slotstream_training.evaluation.measures import l2, masses, mean
from slotstream_training.evaluation.outcomes import Outcome
from slotstream_training.evaluation.report import Figures
from slotstream_training.evaluation.scores import score


class Featured(Figures, frozen=True):
    accuracy: float | None
    l2: float | None
    count: int


def featured_metrics(outcomes: Sequence[Outcome], folder: Path, split: Split) -> dict[str, Featured]:
    """`outcomes` are the whole split's, in order. The schedules come from the calls' own logs."""
    requests: list[tuple[bool, float]] = []
    methods: list[tuple[bool, float]] = []
    tracks_method = any(outcome.after.methods for outcome in outcomes)
    schedules = (schedule for log, _ in read_calls(folder, split) for schedule in _schedules(log))
    for outcome, (active, method_counts) in zip(outcomes, schedules, strict=True):
        for slot in active:
            p, asked = outcome.after.requests.get(slot, 0.0), slot in (outcome.labelled.requested or ())
            requests.append(((p >= 0.5) == asked, 2 * (asked - p) ** 2))
        if method_counts and tracks_method:
            methods.append(_judge_method(outcome.after.methods, outcome.labelled.method))
    goals = score(outcomes, worst=0)
    return {"goals": Featured(goals.joint, goals.l2, goals.turns)} | {
        name: Featured(mean(right for right, _ in items), mean(loss for _, loss in items), len(items))
        for name, items in (("requested", requests), ("method", methods))
    }


def tracker_output(outcomes: Sequence[Outcome], dataset: str, seconds: float) -> dict[str, Any]:
    sessions = [
        {
            "session-id": call,
            "turns": [
                {
                    "goal-labels": {slot: _at_most_one(values) for slot, values in o.after.belief.items()},
                    "method-label": _at_most_one(o.after.methods),
                    "requested-slots": o.after.requests,
                }
                for o in turns
            ],
        }
        for call, turns in groupby(outcomes, key=lambda outcome: outcome.dialogue.id)
    ]
    return {"dataset": dataset, "wall-time": seconds, "sessions": sessions}


def _at_most_one(belief: Mapping[str, float]) -> dict[str, float]:
    """The format leaves unset implied, and refuses the sum just above 1 that rounding can give."""
    total = max(1.0, sum(belief.values()) + 1e-9)
    return {value: p / total for value, p in belief.items() if value != UNSET}


def _judge_method(belief: Mapping[str, float], label: str | None) -> tuple[bool, float]:
    whole = {UNSET: max(0.0, 1 - sum(belief.values())), **belief}
    return max(whole, key=whole.__getitem__) == label, l2([masses(belief, lambda method: method == label)])


def _schedules(log: Record) -> Iterator[tuple[set[str], bool]]:
    """For each turn: the slots whose requests count, and whether the method does."""
    active: set[str] = set()
    method_counts = False
    for logged in log["turns"]:
        heard = [act for _, acts in heard_acts(logged) for act in acts]
        answered = {act.slot for act in system_acts(logged) if act.act in ("inform", "offer")}
        asked = {slot for act in heard if act["act"] == "request" for _, slot in act["slots"]}
        active = {slot for slot in active if slot not in answered} | asked
        method_counts = method_counts or any(act["act"] in ("inform", "reqalts", "bye") for act in heard)
        yield active, method_counts
