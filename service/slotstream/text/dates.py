"""Finds the dates in an utterance, and reads how much of each was said."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from slotstream.schema import DateOrder
from slotstream.text.calendar import Wording
from slotstream.text.date_forms import find_forms
from slotstream.text.language import Language
from slotstream.text.quantities import spelt_number
from slotstream.text.spelling import Speller

_GAPS = {"": "+", ". ": ":", ", ": ",", "–": "-", " - ": "=", " – ": "="} | {gap: gap for gap in " /-.,"}
_DIGITS = re.compile(r"(?P<d>[0-9]{1,2})|(?P<y>(?:19|20)[0-9]{2})|(?P<p>[0-9]{1,2}\.[0-9]{1,2})")
_WORTH_READING = re.compile("[MWNRVUwmzOs]|[dyp][dy]")
_COUNTING = re.compile("[dypnTE]")
_MONTHS_IN = {"m": 1, "z": 12}
# Shorter words are too close to others: "moth" is no month, and "weak" no week.
_SHORTEST_MENDED = 6
_FIRST_SHORT_YEAR = 1970


class Said(NamedTuple):
    start: int
    end: int
    # None for 03/04 without a `date_order`.
    wording: Wording | None
    # Whether it holds numbers, which then are neither counts nor times.
    numbered: bool


class _Part(NamedTuple):
    symbol: str
    value: int
    word: str


class DateFinder:
    def __init__(self, language: Language, order: DateOrder | None, known: Callable[[str], bool]) -> None:
        """A word that is not `known` may be a typo."""
        self._language, self._order, self._known = language, order, known
        self._speller = Speller(word for word in language.calendar if len(word) >= _SHORTEST_MENDED)
        self._part = lru_cache(maxsize=8192)(self._look_up)

    def find(self, words: list[str], gaps: Callable[[], list[str]]) -> list[Said]:
        """`gaps` gives the text after each word but the last. Most utterances have no need of it."""
        parts = list(map(self._part, words))
        symbols = [part.symbol for part in parts]
        if not _WORTH_READING.search("".join(symbols)):
            return []
        between = [*(_GAPS.get(gap) or _GAPS.get(re.sub(r"\s+", " ", gap), "|") for gap in gaps()), "|"]
        found = []
        for first, match in find_forms("".join(map(str.__add__, symbols, between))):
            groups = {
                name: parts[first + match.start(name) // 2 : first + (match.end(name) + 1) // 2]
                for name, text in match.groupdict().items()
                if text
            }
            start, end = first + match.start() // 2, first + (match.end() + 1) // 2
            found.append(Said(start, end, self._wording(groups), bool(_COUNTING.search(match[0]))))
        return found

    def _look_up(self, word: str) -> _Part:
        calendar = self._language.calendar
        if digits := _DIGITS.fullmatch(word):
            return _Part(digits.lastgroup or "", int(word.partition(".")[0]), word)
        if word not in calendar and (number := spelt_number(word, self._language)) and number < 100:
            return _Part("E" if number == 19 else "T" if number >= 20 else "n", number, word)
        if word not in calendar and not self._known(word) and (near := self._speller.nearest(word)):
            word = near[1]
        return _Part(*calendar.get(word, ("_", 0)), word)

    def _wording(self, groups: dict[str, list[_Part]]) -> Wording | None:
        values = {name: sum(part.value for part in parts) for name, parts in groups.items()}
        day, month, weekday = values.get("day"), values.get("month"), values.get("weekday")
        year = _year(groups["year"]) if "year" in groups else None
        if "numeric" in groups:
            if not (numeric := self._numeric(groups["numeric"])):
                return None
            day, month, year = numeric
        if day and month:
            if "end_year" in values and not year:
                year = values["end_year"] - (values.get("end_month", month) < month)
            if values.get("end_day", day) < day:
                year, month = year and year - (month == 1), (month - 2) % 12 + 1

        shift = values.get("week", values.get("shift"))
        days, months = values.get("relative", 0) + values.get("nearby", 0), 0
        if "after_next" in values:
            shift = 2
        elif day is None and values.get("shift") == -1:  # "Last Friday" is the latest one that is past.
            shift, days = 0, -7
        if groups.keys() & {"unit", "direction", "later"}:
            unit = groups["unit"][0] if "unit" in groups else _Part("U", 1, "")
            count = values.get("count", 1) * values.get("direction", 1)
            days, months = days + count * unit.value, count * _MONTHS_IN.get(unit.symbol, 0)
        later = "later" in values or values.get("nearby", 0) > 0
        return Wording(day, month, year, weekday, shift, days, months, later)

    def _numeric(self, parts: list[_Part]) -> tuple[int, int, int | None] | None:
        """Day, month and year. The order is needed only where both would make sense."""
        first, second, *rest = (int(number) for part in parts for number in part.word.split("."))
        year = rest[0] if rest else None
        if year is not None and year < 100:
            year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
        if first <= 12 and second <= 12 and first != second and self._order is None:
            return None
        month_first = second > 12 or (first <= 12 and self._order == "month-first")
        return (second, first, year) if month_first else (first, second, year)


def _year(parts: list[_Part]) -> int:
    """Of "2027", "twenty twenty seven" or "two thousand and twenty seven"."""
    first, *rest = parts
    scale = 1 if not rest else 1000 if rest[0].symbol == "K" else 100
    return first.value * scale + sum(part.value for part in rest)
