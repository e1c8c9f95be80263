"""One exchange, as every interface hands it to the engine."""

from datetime import date
from typing import NamedTuple


class Act(NamedTuple):
    act: str
    slot: str | None = None
    value: str | None = None


class Hypothesis(NamedTuple):
    text: str
    # As the recogniser gave it: missing, zero and unnormalised scores are all fine.
    confidence: float | None = None


class Occasion(NamedTuple):
    """What the dates in a turn are resolved against."""

    today: date
    # The date slots that are filled before the turn, and their values.
    held: tuple[tuple[str, str], ...] = ()


class Turn(NamedTuple):
    """`user` is an n-best list, best first; typed text is a list of one, and silence may be a list of none."""

    user: tuple[Hypothesis, ...]
    system: str = ""
    system_acts: tuple[Act, ...] = ()
    # None is today in UTC.
    occasion: Occasion | None = None
