"""What a model tracks: slots, their values, and what a user may ask for."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from slotstream.text.calendar import iso_date

DONTCARE = "dontcare"

SlotType = Literal["list", "text", "number", "time", "date", "boolean"]
DateOrder = Literal["day-first", "month-first"]

# Values added to a model's lists, by slot.
ExtraValues = Mapping[str, Sequence[str]]


class Slot(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    description: str = ""
    type: SlotType = "list"
    # For a number, the values that can be meant without being said ("just me" is 1). For text, known ones.
    values: tuple[str, ...] = ()
    synonyms: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # What people call the slot itself: "part of town", "wifi".
    names: tuple[str, ...] = ()
    # How the user's own bot asks for it.
    questions: tuple[str, ...] = ()
    # For a date: the slot whose date it follows, as check-out follows check-in.
    after: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.type == "list" and not self.values:
            raise ValueError("a slot needs `values` or a `type`")
        if self.type == "boolean" and len(self.values) not in (0, 2):
            raise ValueError("a boolean slot has two `values`: the one for yes, then the one for no")
        if self.type == "list" and (strays := self.synonyms.keys() - set(self.values)):
            raise ValueError(f"`synonyms` has {sorted(strays)}, which `values` lacks")
        if self.type == "date" and not all(map(iso_date, (*self.values, *self.synonyms))):
            raise ValueError("a date slot's values are written YYYY-MM-DD")
        if self.after is not None and self.type != "date":
            raise ValueError("only a date slot can have `after`")
        return self

    @property
    def choices(self) -> tuple[str, ...]:
        return self.values or (("yes", "no") if self.type == "boolean" else ())


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    slots: dict[str, Slot] = Field(min_length=1)
    requestable: tuple[str, ...] = ()
    # The ways in which a user can search, of which each turn has one.
    methods: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    language: str = "en"
    # How 03/04 is read. Without it, such a date is not read at all.
    date_order: DateOrder | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, slot in self.slots.items():
            if slot.after is not None and (slot.after == name or slot.after not in self.date_slots):
                raise ValueError(f"{name!r} is `after` {slot.after!r}, which is not another date slot")
        return self

    @property
    def date_slots(self) -> list[str]:
        return [name for name, slot in self.slots.items() if slot.type == "date"]

    def of_type(self, kind: str) -> list[int]:
        """The positions of the slots of one type."""
        return [index for index, slot in enumerate(self.slots.values()) if slot.type == kind]
