"""What kinds of error a tracker makes (thesis, sections 5.4, 6.4.4 and 6.4.5)."""

from collections import Counter
from collections.abc import Sequence

from slotstream_training.evaluation.outcomes import Outcome

KINDS = ("missing", "extraneous", "false")
THRESHOLDS = (0.5, 0.7, 0.9)


def error_kinds(outcomes: Sequence[Outcome]) -> Counter[tuple[str, str]]:
    """(slot, kind) -> turns. Missing: labelled but unset. Extraneous: set but not labelled. False: another value."""
    return Counter(
        (slot, "missing" if not outcome.best(slot)[0] else "false" if slot in outcome.gold else "extraneous")
        for outcome in outcomes
        for slot in outcome.wrong_slots()
    )


def one_value_rule(outcomes: Sequence[Outcome], threshold: float) -> tuple[float, float]:
    """The share of turns in which each slot has just one value above the threshold, and that are also right.

    Unset counts as a value.
    """
    obeying = [
        outcome
        for outcome in outcomes
        if all(sum(p > threshold for p in belief.values()) == 1 for belief in outcome.after.belief.values())
    ]
    return len(obeying) / len(outcomes), sum(not o.wrong_slots() for o in obeying) / len(outcomes)


def error_reduction(accuracy: float, baseline: float) -> float | None:
    """The share of the baseline's errors that are gone; negative if there are more."""
    return (accuracy - baseline) / (1 - baseline) if baseline < 1 else None
