"""Which day a date means, given the day on which it is said."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_DAY = timedelta(1)


class Wording(NamedTuple):
    """As much of a date as was said. With no `day` and no `weekday`, it counts from today."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    # "This" is 0 and "next" is 1: the week of a weekday, the month of a day, or the year of a month.
    shift: int | None = None
    # Added at the end: "a week from Friday".
    days: int = 0
    months: int = 0
    # "Two days later" counts from the date that this one follows.
    later: bool = False


def iso_date(text: str) -> date | None:
    return _real(*map(int, text.split("-"))) if _ISO.fullmatch(text) else None


def resolve(said: Wording, today: date, after: date | None = None, near: date | None = None) -> date | None:
    """What is left open is filled in so that the date lies ahead, and follows `after`.

    A bare day or weekday stays in the month or week of `near` if it can. None: there is no such day.
    """
    try:
        if said.day is not None:
            day = _by_number(said, said.day, today, after, near)
        elif said.weekday is not None:
            day = _by_weekday(said, said.weekday, today, after, near)
        else:
            day = (after or near or today) if said.later else today
        if day and said.months:
            year, month = _month(day, said.months)
            day = date(year, month, min(day.day, monthrange(year, month)[1]))
        return day and day + timedelta(said.days)
    except (OverflowError, ValueError):  # Past either end of the calendar.
        return None


def _by_number(said: Wording, day: int, today: date, after: date | None, near: date | None) -> date | None:
    if said.month is not None:
        if said.year is not None or said.shift is not None:
            return _real(said.year or today.year + (said.shift or 0), said.month, day)
        # A little before `after` is a change of plan, and not a year's stay.
        first = max(today, after - 180 * _DAY) if after else today
        # Leap days can be eight years apart.
        years = (_real(first.year + ahead, said.month, day) for ahead in range(9))
        return next((found for found in years if found and found >= first), None)
    if said.shift is not None:
        return _real(*_month(today, said.shift), day)
    first = after + _DAY if after else today
    options = list(_monthly(day, max(first, near.replace(day=1)) if near else first))
    return next(
        (found for found in options if found.weekday() == said.weekday), options[0] if options else None
    )


def _by_weekday(said: Wording, weekday: int, today: date, after: date | None, near: date | None) -> date:
    if said.shift:
        return today + timedelta(weekday - today.weekday() + 7 * said.shift)
    first = today
    if said.shift is None:
        first = (after or today) + _DAY
        first = max(first, near - near.weekday() * _DAY) if near else first
    return first + (weekday - first.weekday()) % 7 * _DAY


def _monthly(day: int, first: date) -> Iterator[date]:
    for ahead in range(4):
        if (found := _real(*_month(first, ahead), day)) and found >= first:
            yield found


def _month(start: date, ahead: int) -> tuple[int, int]:
    year, month = divmod(start.year * 12 + start.month - 1 + ahead, 12)
    return year, month + 1


def _real(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
