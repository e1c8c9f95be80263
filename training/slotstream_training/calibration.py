"""Fits the temperature that makes a model's confidences match how often it is right."""

from collections.abc import Sequence

from slotstream.inference.belief import tempered
from slotstream.inference.memory import UNSET
from slotstream_training.evaluation.measures import calibration_error
from slotstream_training.evaluation.outcomes import Outcome
from slotstream_training.evaluation.spelling import is_right

# One comes first, and so wins when there is nothing to go by.
_TEMPERATURES = (1.0, 0.8, 0.9, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2.0, 2.2, 2.5)


def fit_temperature(outcomes: Sequence[Outcome]) -> float:
    """`outcomes` come from the model at temperature one."""
    guesses = [
        (outcome.after.belief.get(slot, {UNSET: 1.0}), best, is_right(slot, best, outcome.gold))
        for outcome in outcomes
        if outcome.labelled.scored
        for slot in outcome.slots()
        if (best := outcome.best(slot)[0]) != UNSET or slot in outcome.gold
    ]

    def error(temperature: float) -> float:
        return calibration_error((tempered(b, temperature)[best], right) for b, best, right in guesses) or 0.0

    return min(_TEMPERATURES, key=error)
