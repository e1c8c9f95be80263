"""What a bot has said since the user's last turn."""

from collections.abc import Iterable

from slotstream.inference.features import MAX_WORDS


def prompt_from(utterances: Iterable[str | None]) -> str:
    """Only the end of a monologue is kept, as one past the limit would have the user's turn refused."""
    # A word has at least one character, so this cut is safe however the text is tokenised.
    return " ".join(filter(None, utterances))[-MAX_WORDS:]
