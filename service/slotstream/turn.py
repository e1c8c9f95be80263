"""One exchange, as every interface hands it to the engine."""

from typing import NamedTuple


class Act(NamedTuple):
    act: str
    slot: str | None = None
    value: str | None = None


class Hypothesis(NamedTuple):
    text: str
    # As the recogniser gave it: missing, zero and unnormalised scores are all fine.
    confidence: float | None = None


class Turn(NamedTuple):
    """`user` is an n-best list, best first; typed text is a list of one, and silence may be a list of none."""

    user: tuple[Hypothesis, ...]
    system: str = ""
    system_acts: tuple[Act, ...] = ()
