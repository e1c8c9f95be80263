"""The requests, as HTTP, the stream and the Python API all check them."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
)

from slotstream import turn as core
from slotstream.clock import checked_time, checked_zone
from slotstream.errors import InvalidInput, InvalidJson, TooLarge
from slotstream.inference.features import MAX_CHARACTERS, MAX_HYPOTHESES

MAX_NAME = 256
MAX_ACTS = 100
MAX_VALUES = 2_000
MAX_TTL = 365 * 24 * 3600

M = TypeVar("M", bound=BaseModel)

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Values = Annotated[
    dict[Name, Annotated[list[Name], Field(max_length=MAX_VALUES, fail_fast=True)]],
    Field(max_length=MAX_VALUES, description="Values that this session adds to the model's lists, by slot."),
]
State = Annotated[dict[Name, Name | None], Field(max_length=MAX_VALUES)]
RequestId = Annotated[Name | None, Field(description="A repeat of one of the last 32 ids changes nothing.")]
ReferenceTime = Annotated[
    Annotated[Name, AfterValidator(checked_time)] | None,
    BeforeValidator(lambda time: time.isoformat() if isinstance(time, date) else time),
    Field(
        description="The time that dates count from, in ISO 8601. Left out: the server's clock at each turn."
    ),
]
Timezone = Annotated[
    Annotated[Name, AfterValidator(checked_zone)] | None,
    Field(description="The user's IANA time zone. Left out: the offset of `reference_time`, or else UTC."),
]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Act(Message):
    act: Name
    slot: Annotated[str, Field(max_length=MAX_NAME)] | None = None
    value: Annotated[str, Field(max_length=MAX_NAME)] | None = None


class Hypothesis(Message):
    text: Text
    confidence: float | None = Field(default=None, allow_inf_nan=False, description="Need not sum to 1.")


_BRANCHES = _AS_TEXT, _AS_LIST = "(text)", "(list)"
User = Annotated[
    Annotated[Text, Tag(_AS_TEXT)]
    | Annotated[list[Hypothesis], Field(max_length=MAX_HYPOTHESES, fail_fast=True), Tag(_AS_LIST)],
    Discriminator(lambda user: _AS_LIST if isinstance(user, list | tuple) else _AS_TEXT),
    Field(description="What the user said: text, or a recogniser's n-best list. It may be empty."),
]
# What Python callers may pass for these fields.
UserInput = str | Sequence[Hypothesis | Mapping[str, Any]]
ActsInput = Sequence[Act | Mapping[str, Any]]


class SystemSide(Message):
    system: Text | None = Field(default=None, description="What the bot said just before.")
    system_acts: Annotated[list[Act], Field(max_length=MAX_ACTS, fail_fast=True)] | None = None

    def with_user(self, user: str | list[Hypothesis]) -> core.Turn:
        if isinstance(user, str):
            heard: tuple[core.Hypothesis, ...] = (core.Hypothesis(user),)
        else:
            heard = tuple([core.Hypothesis(guess.text, guess.confidence) for guess in user])
        acts = tuple([core.Act(act.act, act.slot, act.value) for act in self.system_acts or ()])
        return core.Turn(heard, self.system or "", acts)


class Opening(SystemSide):
    """A turn's fields other than `user`."""

    model: Name | None = Field(
        default=None, description="Left out: the session's, or for a new one the default."
    )
    turn_id: RequestId = None
    turn: int | None = Field(
        default=None, ge=1, lt=2**53, description="The number that this turn should have."
    )


class TurnRequest(Opening):
    user: User


class PreviewRequest(TurnRequest):
    """A turn that is not stored."""


class StartRequest(Message):
    model: Name | None = None
    state: State | None = Field(default=None, description="Slots to start with.")
    values: Values | None = None
    ttl_seconds: int | None = Field(
        default=None, ge=1, le=MAX_TTL, description="Counted from the latest change."
    )
    reference_time: ReferenceTime = None
    timezone: Timezone = None
    request_id: RequestId = None


class UpdateRequest(Message):
    state: State | None = Field(default=None, description="Slots to set, or to clear with null.")
    values: Values | None = None
    request_id: RequestId = None


class UndoRequest(Message):
    request_id: RequestId = None


class GetRequest(Message):
    pass


class DeleteRequest(Message):
    pass


SessionRequest = TurnRequest | StartRequest | UpdateRequest | UndoRequest | GetRequest | DeleteRequest


_Ignored = Annotated[
    Any, Field(exclude=True, description="A training file's label or note, which is ignored.")
]


class _Counted(Message):
    def model_post_init(self, count: Callable[[Self], None] | None, /) -> None:
        """Lets `parse` stop at a limit. Running Python here also lets other threads in during a long body."""
        if count:
            count(self)


class DialogueTurn(SystemSide, _Counted):
    user: User
    edits: State | None = Field(
        default=None, description="Slots that the backend set or cleared just before."
    )
    state: _Ignored = None
    requested: _Ignored = None
    method: _Ignored = None
    transcript: _Ignored = None
    meta: _Ignored = None


class Dialogue(_Counted):
    id: Name | int | None = None
    values: Values | None = None
    reference_time: ReferenceTime = None
    timezone: Timezone = None
    turns: list[DialogueTurn] = Field(fail_fast=True)
    meta: _Ignored = None


class TrackRequest(Message):
    model: Name | None = None
    dialogues: list[Dialogue] = Field(fail_fast=True)


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def check_session_id(session_id: str) -> None:
    if not isinstance(session_id, str) or not session_id or _UNPRINTABLE.search(session_id):
        raise InvalidInput("A session id must be printable text, percent-encoded as UTF-8 in a URL.")
    if len(session_id) > MAX_NAME:
        raise TooLarge(f"A session id may have {MAX_NAME} characters; this one has {len(session_id)}.")


def parse(kind: type[M], body: bytes | str, count: Callable[[Any], None] | None = None) -> M:
    try:
        return kind.model_validate_json(body, strict=True, context=count)
    except ValidationError as error:
        raise explain(error) from None


def build(kind: type[M], **fields: object) -> M:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise explain(error) from None


def explain(error: ValidationError) -> InvalidInput:
    """Names each field and its fault, and never echoes a value."""
    faults = error.errors(include_url=False, include_input=False, include_context=False)[:5]
    if faults[0]["type"] == "json_invalid":
        lone = "surrogate" in faults[0]["msg"] or "hex escape" in faults[0]["msg"]
        hint = " (a lone surrogate, such as half an emoji, is not text)" if lone else ""
        return InvalidJson(f"{faults[0]['msg']}{hint}.")
    lines = []
    for fault in faults:
        path = ".".join(str(part)[:60] for part in fault["loc"] if part not in _BRANCHES)
        cause = (
            "Unknown field"
            if fault["type"] == "extra_forbidden"
            else fault["msg"].removeprefix("Value error, ")
        )
        lines.append(f"`{path}`: {cause}." if path else f"{cause}.")
    too_long = faults[0]["type"] in ("too_long", "string_too_long")
    return (TooLarge if too_long else InvalidInput)(" ".join(lines))
