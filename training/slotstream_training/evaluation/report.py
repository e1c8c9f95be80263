"""What an evaluation finds. A share is None where there was nothing to count."""

from typing import Any

import msgspec


class Figures(msgspec.Struct, frozen=True):
    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data


class F1(Figures, frozen=True):
    precision: float | None
    recall: float | None
    f1: float | None
    # How often the labels have it.
    count: int


class SlotScore(Figures, frozen=True):
    accuracy: float
    # In the turns where this slot's label changes, and their number.
    on_change: float | None
    changes: int


class Calibration(Figures, frozen=True):
    # Expected calibration error, over the slots that are filled or predicted filled, and over whole states.
    slots: float | None
    joint: float | None


class Requested(Figures, frozen=True):
    # The share of turns whose whole set is right.
    accuracy: float
    names: F1


class Error(Figures, frozen=True):
    dialogue: str
    turn: int
    slot: str
    expected: tuple[str, ...]
    predicted: str | None
    confidence: float
    # For how many scored turns in a row the slot stays wrong.
    lasts: int
    system: str
    user: str


class Report(Figures, frozen=True):
    dialogues: int
    # Scored turns, and those whose whole state is right.
    turns: int
    right: int
    joint: float
    l2: float
    joint_on_change: float | None
    slots: dict[str, SlotScore]
    # By kind: set, change, clear, dontcare.
    updates: dict[str, F1]
    calibration: Calibration
    requested: Requested | None
    method: float | None
    worst: list[Error]

    def summary(self) -> dict[str, float]:
        """The headline figures, rounded: small enough for a manifest, and free of the data's text."""
        figures = {
            "joint": self.joint,
            "l2": self.l2,
            "calibration_error": self.calibration.slots,
            "requested": self.requested.accuracy if self.requested else None,
            "method": self.method,
        }
        return {name: round(value, 4) for name, value in figures.items() if value is not None}
