"""DSTC2's rule-based focus baseline, whose official scores are known and so check the metric code.

Run it as `python -m slotstream_training.evaluation.focus DSTC2_FOLDER`.

The official scores come from the organisers' program, which departs from the plain rule in two ways that are
kept here: evidence counts twice for a goal or request that already has a belief, and the method `none` is only
ever scaled down by renormalising.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from slotstream.inference.memory import UNSET, Memory
from slotstream.turn import Act
from slotstream_training.corpora import open_corpus
from slotstream_training.corpora.dstc import Record, heard_acts, read_calls, system_acts
from slotstream_training.dialogues import Split
from slotstream_training.evaluation.featured import Featured, featured_metrics
from slotstream_training.evaluation.outcomes import pair

_NO_METHOD = "none"


def score_focus(folder: Path, split: Split = "test") -> dict[str, Featured]:
    calls = zip(open_corpus(folder).read(split), read_calls(folder, split), strict=True)
    outcomes = [outcome for dialogue, (log, _) in calls for outcome in pair(dialogue, list(track(log)))]
    return featured_metrics(outcomes, folder, split)


def track(log: Record) -> Iterator[Memory]:
    memory = Memory()
    for logged in log["turns"]:
        said = system_acts(logged)
        goals: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        methods: defaultdict[str, float] = defaultdict(float)
        asked: defaultdict[str, float] = defaultdict(float)
        for p, acts in heard_acts(logged):
            for slot, value in _informed(acts, said).items():
                goals[slot][value] += p
            for slot in (slot for act in acts if act["act"] == "request" for _, slot in act["slots"]):
                asked[slot] += p
            if method := _method(acts):
                methods[method] += p
        memory = Memory(
            belief=memory.belief | {slot: _goal(memory.belief.get(slot), new) for slot, new in goals.items()},
            requests=_requests(memory.requests, asked, {act.slot for act in said if act.act == "inform"}),
            methods=_methods(memory.methods, methods),
        )
        yield memory


def _focus(old: Mapping[str, float], evidence: Mapping[str, float]) -> dict[str, float]:
    """This turn's evidence, plus the old belief in the mass that it leaves."""
    left = max(0.0, 1 - sum(evidence.values()))
    mixed = {value: evidence.get(value, 0.0) + left * old.get(value, 0.0) for value in {**old, **evidence}}
    return _ranked(mixed)


def _ranked(belief: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(belief.items(), key=lambda item: -item[1]))


def _goal(old: Mapping[str, float] | None, evidence: Mapping[str, float]) -> dict[str, float]:
    values = _focus({}, evidence) if old is None else _focus(_focus(old, evidence), evidence)
    values.pop(UNSET, None)
    # Last, so that it loses ties.
    return _ranked({**values, UNSET: max(0.0, 1 - sum(values.values()))})


def _requests(
    old: Mapping[str, float], asked: Mapping[str, float], answered: set[str | None]
) -> dict[str, float]:
    carried = {slot: p + asked.get(slot, 0.0) for slot, p in old.items() if slot not in answered}
    return {slot: min(1.0, carried.get(slot, 0.0) + asked.get(slot, 0.0)) for slot in {**old, **asked}}


def _methods(old: Mapping[str, float], evidence: Mapping[str, float]) -> dict[str, float]:
    if not old:
        return _focus({_NO_METHOD: 1.0}, evidence)
    # First, so that it wins ties, as it did officially.
    mixed = {_NO_METHOD: 0.0} | _focus(old, evidence) | {_NO_METHOD: old[_NO_METHOD]}
    total = max(1.0, sum(mixed.values()))
    return {method: p / total for method, p in mixed.items()}


def _informed(acts: Sequence[Record], said: Sequence[Act]) -> dict[str, str]:
    this = next((act.slot for act in reversed(said) if act.act == "request"), None)
    confirming = [act for act in said if act.act == "expl-conf"]
    informed: dict[str | None, str | None] = {}
    for act in acts:
        if act["act"] == "inform":
            informed |= {this if slot == "this" else slot: value for slot, value in act["slots"]}
        elif act["act"] == "affirm" and len(confirming) == 1:
            informed[confirming[0].slot] = confirming[0].value
    return {slot: value for slot, value in informed.items() if slot and value}


def _method(acts: Sequence[Record]) -> str | None:
    kinds = {act["act"] for act in acts}
    by_name = any(slot == "name" for act in acts if act["act"] == "inform" for slot, _ in act["slots"])
    methods = {
        "reqalts": "byalternatives",
        "bye": "finished",
        "inform": "byname" if by_name else "byconstraints",
    }
    return next((method for kind, method in methods.items() if kind in kinds), None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Scores DSTC2's focus baseline on the test calls.")
    parser.add_argument("folder", type=Path)
    for name, found in score_focus(parser.parse_args().folder).items():
        print(f"{name:<10} accuracy {found.accuracy:.7f}  L2 {found.l2:.7f}  N {found.count}")
