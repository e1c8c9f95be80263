"""All that the engine knows of one dialogue between turns."""

import msgspec

# The key of "no value" in a slot's belief.
UNSET = ""
# For the system, then the user: slot -> the last value that they mentioned.
Heard = tuple[dict[str, str], dict[str, str]]


class Memory(msgspec.Struct, frozen=True, array_like=True):
    """Never changed in place. Sessions store it as it stands, so fields are only ever appended."""

    # The model that wrote `recurrent` and `heard`. Any other model restarts them and keeps the rest.
    fingerprint: str = ""
    recurrent: bytes = b""
    # Slot -> value -> probability, likeliest first. An absent slot is certainly unset.
    belief: dict[str, dict[str, float]] = {}
    # Slot -> the words that its likeliest value came from, where it was said outright.
    sources: dict[str, str] = {}
    heard: Heard = msgspec.field(default_factory=lambda: ({}, {}))
    # Probabilities of what the user asks for, and of each search method, likeliest first.
    requests: dict[str, float] = {}
    methods: dict[str, float] = {}
    # The slots that the backend has set or cleared since the last turn.
    edited: tuple[str, ...] = ()

    def state(self) -> dict[str, str]:
        return {slot: value for slot, values in self.belief.items() if (value := next(iter(values)))}

    def requested(self) -> list[str]:
        return [name for name, probability in self.requests.items() if probability >= 0.5]

    def method(self) -> str | None:
        return next(iter(self.methods), None)
