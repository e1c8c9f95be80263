"""Everything that text handling knows about one language. An unlisted language gets only its number words."""

from dataclasses import dataclass, field

Phrase = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    ampersand: str = "&"
    # Dropped from the start of a value: "the gandhi" is found as "gandhi".
    articles: frozenset[str] = frozenset()
    # A value with one of these endings still counts as mentioned: "museums", "cheaply".
    suffixes: tuple[str, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict)
    # Number words that are also pronouns or articles, and so stay words when alone.
    pronouns: dict[str, str] = field(default_factory=dict)

    named_times: dict[str, str] = field(default_factory=dict)
    # Words that stand for minutes before an hour, and the words that link the two, with their direction.
    fractions: dict[str, int] = field(default_factory=dict)
    links: dict[str, int] = field(default_factory=dict)
    # "from ten to five" is no time of day.
    range_starts: frozenset[str] = frozenset()
    minute_words: frozenset[str] = frozenset()
    spoken_zeros: frozenset[str] = frozenset()
    full_hours: tuple[Phrase, ...] = ()
    # Phrases after a time, and the hour at which the half of the day that they mean begins.
    day_halves: dict[Phrase, int] = field(default_factory=dict)


def _phrases(text: str) -> tuple[Phrase, ...]:
    return tuple(tuple(phrase.split()) for phrase in text.split(","))


ENGLISH = Language(
    code="en",
    ampersand="and",
    articles=frozenset({"the"}),
    suffixes=("s", "es", "ly", "er", "est", "ern", "ish"),
    spellings={"saint": "st", "okay": "ok"}
    | dict.fromkeys("*★⭐", "star")
    | dict.fromkeys(("->", "=>", "→"), "to"),
    pronouns={"one": "1"},
    named_times={"noon": "12:00", "midday": "12:00", "noonish": "12:00", "midnight": "00:00"},
    fractions={"quarter": 15, "half": 30},
    links={"past": 1, "after": 1, "to": -1, "till": -1, "til": -1, "before": -1},
    range_starts=frozenset({"from"}),
    minute_words=frozenset({"minutes", "mins"}),
    spoken_zeros=frozenset({"oh", "o", "0"}),
    full_hours=_phrases("oclock, o clock, hundred hours, hundred"),
    day_halves=dict.fromkeys(_phrases("am, a m, in the morning, this morning"), 0)
    | dict.fromkeys(_phrases("pm, p m, noon, tonight, at night, in the afternoon, in the evening"), 12)
    | dict.fromkeys(_phrases("this afternoon, this evening, that afternoon, that evening, that night"), 12),
)


def language_for(code: str) -> Language:
    return ENGLISH if code == ENGLISH.code else Language(code)
