"""What a language's and a domain's YAML files hold."""

from pydantic import BaseModel, ConfigDict


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Usage(_Settings):
    """How dialogues use one slot."""

    # Grammar scopes, the most particular first. The last is the slot's kind, which coreference goes by.
    like: tuple[str, ...] = ()
    topic: str = ""
    weight: float = 1.0
    # The numbers, or the hours, that are drawn.
    span: tuple[int, int] | None = None
    # The hours for which am or pm goes without saying.
    plain_hours: tuple[int, int] = (9, 12)
    # Slots whose value this one can take over, besides those of its kind.
    copies: tuple[str, ...] = ()
    # A venue's name stands in for the other search terms, and goes together with booking details only.
    venue: bool = False
    booking: bool = False
    # Nobody leaves it open: where to, or for how many.
    essential: bool = False


class Domain(_Settings):
    grammars: tuple[str, ...] = ()
    slots: dict[str, Usage] = {}
    # Whether accepting a venue that the bot offered sets its name.
    accepts_venues: bool = True


class Language(_Settings):
    grammars: tuple[str, ...]
    # The shipped table whose words fill made-up names.
    vectors: str
    numbers: tuple[str, ...]
    keyboard: tuple[str, ...]
    # Pattern and replacement, applied to every sentence.
    rewrites: tuple[tuple[str, str], ...]
    # Pattern and replacement, for people who type in a hurry.
    shorthand: tuple[tuple[str, str], ...]
    # Pairs of values that make a list slot a yes-or-no one, the yes first.
    truths: tuple[tuple[str, str], ...]
    # Picks what a slot is called out of its description.
    described_name: str
    # Sort of text -> pattern of the names of the text slots that hold it.
    text_sorts: dict[str, str]
    links: frozenset[str]
    # "type:name" pattern -> usage, for slots that no phrasebook describes.
    guesses: dict[str, Usage]
