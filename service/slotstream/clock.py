"""A session's reference time and zone, which say what day "today" is."""

from datetime import UTC, date, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_YEARS = range(1900, 3000)


@cache
def _zones() -> dict[str, str]:
    # "localtime" is whatever the machine is set to, so replicas could differ.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def checked_zone(name: str) -> str:
    if name.lower() not in _zones():
        raise ValueError("expected an IANA time zone, such as Europe/London or UTC")
    return _zones()[name.lower()]


def checked_time(text: str) -> str:
    try:
        if datetime.fromisoformat(text).year in _YEARS:
            return text
    except ValueError:
        pass
    raise ValueError("expected an ISO 8601 time or date from 1900 to 2999, such as 2027-03-01T09:30:00Z")


def local_day(reference_time: str | None, timezone: str | None) -> date:
    """Without a reference time it is now. One without an offset, or without a zone, is local as it stands."""
    moment = datetime.fromisoformat(reference_time) if reference_time else datetime.now(UTC)
    return (moment.astimezone(ZoneInfo(timezone)) if timezone and moment.tzinfo else moment).date()
