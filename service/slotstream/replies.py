"""The results, which are the same types in process and from a server."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from slotstream.inference.memory import UNSET, Memory

_ALTERNATIVES = 5


def _absent(value: object) -> bool:
    return value is None


class Alternative(BaseModel):
    value: str | None = Field(description="null stands for an unset slot.")
    probability: float


class SlotDetail(BaseModel):
    alternatives: list[Alternative] = Field(description="Likeliest first.")
    source: str | None = Field(description="The words that the value came from, if it was said outright.")


class TurnState(BaseModel):
    turn: int = Field(description="How many turns the dialogue has had.")
    state: dict[str, str] = Field(description="Every filled slot. No preference is `dontcare`.")
    confidence: dict[str, float]
    changed: list[str] = Field(description="The slots that the latest change set, altered or cleared.")
    requested: list[str] = Field(description="What the user asked for in this turn.")
    method: str | None = Field(
        default=None, exclude_if=_absent, description="Only where the model tracks it."
    )
    detail: dict[str, SlotDetail] | None = Field(
        default=None, exclude_if=_absent, description="With `?detail=true`."
    )


class _Session(BaseModel):
    session_id: str
    model: str


class Reply(TurnState, _Session):
    created: bool = Field(description="Whether this request found no session, or an expired one.")
    replay: bool = Field(
        default=False,
        exclude_if=lambda replay: not replay,
        description="An older request was repeated, and this is the current state, not its first reply.",
    )
    final: bool | None = Field(
        default=None, exclude_if=_absent, description="On a stream: whether it is stored."
    )


class TrackedDialogue(BaseModel):
    id: str | int | None
    turns: list[TurnState]


class TrackReply(BaseModel):
    model: str
    dialogues: list[TrackedDialogue]


class ModelInfo(BaseModel):
    model_config = {"validate_by_name": True, "serialize_by_alias": True}

    name: str
    default: bool
    fingerprint: str
    device: str
    scores: dict[str, Any]
    capabilities: dict[str, bool]
    schema_: dict[str, Any] = Field(alias="schema")


class ModelList(BaseModel):
    models: list[ModelInfo]


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause and the mend, for people.")


def describe(turn: int, memory: Memory, changed: Sequence[str], detail: bool) -> dict[str, Any]:
    """The fields of a TurnState."""
    state = memory.state()
    return {
        "turn": turn,
        "state": state,
        "confidence": {slot: round(memory.belief[slot][value], 4) for slot, value in state.items()},
        "changed": changed,
        "requested": memory.requested(),
        "method": memory.method(),
        "detail": {slot: _detail(memory, slot) for slot in memory.belief} if detail else None,
    }


def _detail(memory: Memory, slot: str) -> dict[str, Any]:
    likeliest = list(memory.belief[slot].items())[:_ALTERNATIVES]
    return {
        "alternatives": [
            {"value": None if value == UNSET else value, "probability": round(probability, 4)}
            for value, probability in likeliest
        ],
        "source": memory.sources.get(slot),
    }
