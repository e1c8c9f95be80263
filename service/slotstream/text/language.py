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
    # What the value itself may have in the suffix's place: "italiana" for "italiano".
    endings: tuple[str, ...] = ("",)
    # Words that lose their vowel and join the next: "nell'est".
    elisions: tuple[str, ...] = ()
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

    # Word -> its part in a date, as `date_forms` spells it, and its value. Digits need none.
    calendar: dict[str, tuple[str, int]] = field(default_factory=dict)


def _phrases(text: str) -> tuple[Phrase, ...]:
    return tuple(tuple(phrase.split()) for phrase in text.split(","))


def _parts(symbol: str, text: str, first: int = 0) -> dict[str, tuple[str, int]]:
    """Each comma raises the value by one."""
    return {word: (symbol, value) for value, words in enumerate(_phrases(text), first) for word in words}


_ENGLISH_CALENDAR = {
    **_parts("M", "january jan, february feb, march mar, april apr, may, june jun, july jul", 1),
    **_parts("M", "august aug, september sep sept, october oct, november nov, december dec", 8),
    **_parts("W", "monday mon, tuesday tue tues, wednesday wed weds, thursday thu thur thurs"),
    **_parts("W", "friday fri, saturday sat, sunday sun", 4),
    **_parts("O", "first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh", 1),
    **_parts("O", "twelfth, thirteenth, fourteenth, fifteenth, sixteenth, seventeenth, eighteenth", 12),
    **_parts("O", "nineteenth, twentieth", 19),
    **_parts("O", "thirtieth", 30),
    **_parts("s", "st nd rd th"),
    **_parts("N", "today tonight tonite"),
    **_parts("R", "yesterday,, tomorrow tmrw tmr tommorow tomorow", -1),
    **_parts("S", "last past, this coming upcoming, next", -1),
    **_parts("V", "morning afternoon evening night"),
    **_parts("U", "day days", 1),
    **_parts("w", "week weeks wk wks", 7),
    **_parts("w", "fortnight", 14),
    **_parts("m", "month months"),
    **_parts("z", "year years"),
    **_parts("r", "to until till til through thru"),
    **_parts("x", "am pm oclock"),
    **{"from": ("F", 1), "after": ("A", 1), "before": ("B", -1), "on": ("o", 1), "ago": ("G", -1)},
    **{"later": ("L", 0), "following": ("g", 1), "now": ("Q", 0), "a": ("a", 1), "couple": ("c", 1)},
    **{
        "the": ("t", 0),
        "of": ("f", 0),
        "in": ("i", 0),
        "for": ("D", 0),
        "and": ("&", 0),
        "thousand": ("K", 0),
    },
}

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
    calendar=_ENGLISH_CALENDAR,
)
GERMAN = Language(
    "de",
    ampersand="und",
    suffixes=("e", "es", "en", "er", "em", "s", "ere", "eres", "eren", "ste", "sten", ""),
    endings=("", "e", "es"),
)
ITALIAN = Language(
    "it",
    ampersand="e",
    suffixes=("a", "e", "i", "o", "he", "hi"),
    endings=("o", "a", "e"),
    elisions=("all", "dall", "dell", "nell", "sull", "quell", "l"),
)


def language_for(code: str) -> Language:
    return next((known for known in (ENGLISH, GERMAN, ITALIAN) if known.code == code), None) or Language(code)
