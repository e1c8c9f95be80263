"""Reads spoken and written numbers and times, so that each becomes one word in one spelling.

A number becomes its digits. A time becomes `HH:MM`, or `H:MM?` when it could be either half of the day.
"""

import re
from functools import lru_cache

from text_to_num import text2num

from slotstream.text.language import Language, Phrase

EITHER_HALF = "?"
_CLOCK = re.compile(r"([01]?[0-9]|2[0-4])([:.]?)([0-5][0-9])")
# Enough for "nine hundred and ninety nine thousand nine hundred and ninety nine".
_LONGEST_NUMBER = 11

# What was read, and the index of the first word after it.
Reading = tuple[str, int]


@lru_cache(maxsize=4096)
def spelt_number(phrase: str, language: Language) -> int | None:
    try:
        return int(text2num(phrase, language.code))
    except ValueError:  # Not a number, or a language without number words.
        return None


def starts_quantity(word: str, language: Language) -> bool:
    return (
        word[0] in "0123456789"
        or word in language.named_times
        or word in language.fractions
        or (word not in language.spoken_zeros and spelt_number(word, language) is not None)
    )


def clock_time(word: str) -> str | None:
    """The time that a number such as 5.30 or 1730 may also be."""
    match = _CLOCK.fullmatch(word)
    return _spell(int(match[1]), int(match[3]), sure=word[0] == "0") if match else None


def _spell(hour: int, minute: int, *, sure: bool) -> str:
    if sure or not 1 <= hour <= 12:
        return f"{hour % 24:02d}:{minute:02d}"
    return f"{hour}:{minute:02d}{EITHER_HALF}"


class Scanner:
    """Looks for a quantity at a given word of one utterance. `marks` is non-zero where punctuation follows."""

    def __init__(self, words: list[str], marks: list[int], language: Language) -> None:
        self._words, self._marks, self._language = words, marks, language

    def read(self, at: int) -> Reading:
        word = self._words[at]
        if word in self._language.named_times:
            return self._language.named_times[word], at + 1
        if time := self._minutes_first(at) or self._hour_first(at):
            return time
        number, end = self._number(at)
        if number is None or word[0].isdigit() or (end == at + 1 and word in self._language.pronouns):
            return word, at + 1
        return str(number), end

    def _next(self, at: int) -> str:
        """The word here, unless punctuation or the end comes first."""
        return self._words[at] if at < len(self._words) and not self._marks[at - 1] else ""

    def _number(self, at: int) -> tuple[int | None, int]:
        word = self._words[at]
        if word.isdecimal():
            return int(word), at + 1
        number, end = spelt_number(word, self._language), at + 1
        if number is None or word in self._language.spoken_zeros:
            return None, at
        for last in range(at + 1, at + _LONGEST_NUMBER):
            if not (word := self._next(last)):
                break
            if word != self._language.ampersand:
                longer = spelt_number(" ".join(self._words[at : last + 1]), self._language)
                if longer is None or longer <= number:
                    break
                number, end = longer, last + 1
        return number, end

    def _following_number(self, at: int) -> tuple[int | None, int]:
        return self._number(at) if self._next(at) else (None, at)

    def _follows(self, phrase: Phrase, at: int) -> bool:
        return self._next(at) == phrase[0] and tuple(self._words[at : at + len(phrase)]) == phrase

    def _full_hour(self, at: int) -> int:
        return next((at + len(p) for p in self._language.full_hours if self._follows(p, at)), at)

    def _day_half(self, at: int) -> tuple[int | None, int]:
        for phrase, half in self._language.day_halves.items():
            if self._follows(phrase, at):
                return half, at + len(phrase)
        return None, at

    def _finish(self, hour: int, minutes: int, end: int, *, sure: bool = False) -> Reading:
        half, end = self._day_half(self._full_hour(end))
        on_dial = 1 <= hour <= 12
        hour, minute = divmod(hour * 60 + minutes, 60)
        if half is not None and on_dial:
            hour = hour % 12 + half
        sure = sure or half is not None or not on_dial
        return _spell(hour if sure else hour or 12, minute, sure=sure), end

    def _minutes_first(self, at: int) -> Reading | None:
        """Such as "quarter to six", "twenty past five", "half six"."""
        language, word = self._language, self._words[at]
        fraction = language.fractions.get(word)
        minutes, end = (fraction, at + 1) if fraction else self._number(at)
        if not minutes or minutes > 30:
            return None
        named = self._next(end) in language.minute_words
        direction = language.links.get(self._next(end + named))
        if direction:
            end += named + 1
        elif fraction != 30:
            return None
        if not (fraction or named):
            # "5 to 6", "two after nine" and "from ten to five" are counts and ranges far more often.
            in_range = at > 0 and self._words[at - 1] in language.range_starts
            first_link = self._words[end - 1] == next(iter(language.links))
            if minutes % 5 or (not first_link and (in_range or word.isdigit())):
                return None
        offset = minutes * (direction or 1)
        if time := language.named_times.get(self._next(end)):
            return self._finish(int(time[:2]), offset, end + 1, sure=True)
        hour, end = self._following_number(end)
        return self._finish(hour, offset, end) if hour and hour <= 24 else None

    def _hour_first(self, at: int) -> Reading | None:
        """Such as "5:30", "530 pm", "five thirty", "nine oh five", "7 o'clock", "seventeen hundred"."""
        word = self._words[at]
        if match := _CLOCK.fullmatch(word):
            if match[2] != ":" and self._day_half(at + 1)[0] is None:
                return None
            return self._finish(int(match[1]), int(match[3]), at + 1, sure=word[0] == "0")
        hour, end = self._number(at)
        if hour is None:
            return None
        if end > at + 1 and hour % 100 == 0 and 1300 <= hour <= 2300 and self._full_hour(end - 1) >= end:
            return self._finish(hour // 100, 0, self._full_hour(end - 1))
        if hour > 24:
            return None
        if self._full_hour(end) > end or self._day_half(end)[0] is not None:
            return self._finish(hour, 0, end)
        zero = self._next(end) in self._language.spoken_zeros
        minutes, after = self._following_number(end + zero)
        if minutes is None or self._full_hour(after) > after:
            return None
        if self._words[end] in ("11", "12") and self._day_half(after)[0] is not None:  # "for 2 12 pm"
            return None
        two_digits = len(self._words[end]) == 2 and self._words[end].isdecimal()
        if (minutes < 10 if zero else two_digits or minutes >= 10) and minutes < 60:
            return self._finish(hour, minutes, after, sure=word[0] == "0")
        return None
