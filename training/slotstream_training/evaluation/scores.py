"""From each turn's outcome to a report."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from slotstream.errors import InvalidInput
from slotstream.inference.memory import UNSET
from slotstream.schema import DONTCARE
from slotstream_training.evaluation.measures import calibration_error, f1, l2, masses, mean
from slotstream_training.evaluation.outcomes import Outcome
from slotstream_training.evaluation.report import F1, Calibration, Error, Report, Requested, SlotScore
from slotstream_training.evaluation.spelling import is_right, same_value

_UPDATES = ("set", "change", "clear", "dontcare")


def score(outcomes: Sequence[Outcome], slots: Iterable[str] = (), worst: int = 10) -> Report:
    """`slots` are reported even if they never occur. Requests and methods count in unscored turns too."""
    scored = [outcome for outcome in outcomes if outcome.labelled.scored]
    if not scored:
        raise InvalidInput("there are no labelled turns to score")
    wrong = [outcome.wrong_slots() for outcome in scored]
    changed = [outcome.changed_slots() for outcome in scored]
    right = sum(not slots for slots in wrong)
    names = dict.fromkeys([*slots, *(slot for outcome in scored for slot in outcome.slots())])
    tracks_method = any(outcome.after.methods for outcome in outcomes)
    return Report(
        dialogues=sum(outcome.index == 0 for outcome in outcomes),
        turns=len(scored),
        right=right,
        joint=right / len(scored),
        l2=sum(map(_joint_l2, scored)) / len(scored),
        joint_on_change=mean(not w for w, c in zip(wrong, changed, strict=True) if c),
        slots={slot: _slot_score(slot, wrong, changed) for slot in names},
        updates=_updates(scored),
        calibration=_calibration(scored, wrong),
        requested=_requested(outcomes),
        method=mean(
            o.after.method() == o.labelled.method for o in outcomes if tracks_method and o.labelled.method
        ),
        worst=sorted(_errors(scored, wrong), key=lambda error: -error.confidence * error.lasts)[:worst],
    )


def _joint_l2(outcome: Outcome) -> float:
    beliefs = outcome.after.belief
    return l2(masses(beliefs.get(s, {}), partial(is_right, s, gold=outcome.gold)) for s in outcome.slots())


def _slot_score(slot: str, wrong: Sequence[list[str]], changed: Sequence[list[str]]) -> SlotScore:
    on_change = [slot not in w for w, c in zip(wrong, changed, strict=True) if slot in c]
    return SlotScore(sum(slot not in w for w in wrong) / len(wrong), mean(on_change), len(on_change))


def _updates(outcomes: Sequence[Outcome]) -> dict[str, F1]:
    """The tracker's update is right if the labels make the same kind of update, to the same value, in that turn."""
    hits, predicted, labelled = Counter[str](), Counter[str](), Counter[str]()
    for outcome in outcomes:
        gold, old, new = outcome.gold, outcome.before.state(), outcome.after.state()
        wanted = {
            s: _kind(s in outcome.earlier_gold, gold.get(s, (UNSET,))[0]) for s in outcome.changed_slots()
        }
        for slot, edit in outcome.labelled.edits.items():
            if is_right(slot, edit or UNSET, gold):
                wanted.pop(slot, None)
        labelled.update(wanted.values())
        for slot in old.keys() | new.keys():
            value = new.get(slot, UNSET)
            if not same_value(slot, old.get(slot, UNSET), value):
                kind = _kind(slot in old, value)
                predicted[kind] += 1
                hits[kind] += wanted.get(slot) == kind and is_right(slot, value, gold)
    return {kind: f1(hits[kind], predicted[kind], labelled[kind]) for kind in _UPDATES}


def _kind(was_set: bool, value: str) -> str:
    return {UNSET: "clear", DONTCARE: "dontcare"}.get(value, "change" if was_set else "set")


def _calibration(outcomes: Sequence[Outcome], wrong: Sequence[list[str]]) -> Calibration:
    pairs = list(zip(outcomes, wrong, strict=True))
    filled = ((o.best(s)[1], s not in w) for o, w in pairs for s in o.slots() if s in o.gold or o.best(s)[0])
    states = ((math.prod(o.best(slot)[1] for slot in o.slots()), not w) for o, w in pairs)
    return Calibration(calibration_error(filled), calibration_error(states))


def _requested(outcomes: Sequence[Outcome]) -> Requested | None:
    pairs = [
        (set(o.after.requested()), set(asked))
        for o in outcomes
        if (asked := o.labelled.requested) is not None
    ]
    if not any(predicted or labelled for predicted, labelled in pairs):
        return None
    hits = sum(len(predicted & labelled) for predicted, labelled in pairs)
    names = f1(hits, sum(len(p) for p, _ in pairs), sum(len(labelled) for _, labelled in pairs))
    return Requested(sum(predicted == labelled for predicted, labelled in pairs) / len(pairs), names)


def _errors(outcomes: Sequence[Outcome], wrong: Sequence[list[str]]) -> Iterator[Error]:
    """Each at the turn where it begins."""
    open_: dict[str, Error] = {}
    dialogue = None
    for outcome, slots in zip(outcomes, wrong, strict=True):
        for slot in [slot for slot in open_ if slot not in slots or outcome.dialogue is not dialogue]:
            yield open_.pop(slot)
        dialogue = outcome.dialogue
        for slot in slots:
            open_[slot] = replace(e, lasts=e.lasts + 1) if (e := open_.get(slot)) else _error(outcome, slot)
    yield from open_.values()


def _error(outcome: Outcome, slot: str) -> Error:
    (value, confidence), turn = outcome.best(slot), outcome.labelled.turn
    return Error(
        dialogue=outcome.dialogue.id,
        turn=outcome.index + 1,
        slot=slot,
        expected=outcome.gold.get(slot, ()),
        predicted=value or None,
        confidence=confidence,
        lasts=1,
        system=turn.system,
        user=turn.user[0].text if turn.user else "",
    )
