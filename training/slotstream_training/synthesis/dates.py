"""Draws dates and words them, and checks each wording with the reader that will have to understand it."""

from datetime import date, timedelta
from random import Random

from slotstream.schema import DONTCARE, Schema
from slotstream.text.calendar import iso_date, resolve
from slotstream.text.matcher import Matcher
from slotstream.text.tokens import tokenise
from slotstream.turn import Turn
from slotstream_training.synthesis.grammar import Grammar, Subject

_FIRST_TODAY, _TODAYS = date(2025, 1, 1), 3650
# How far ahead a date may lie, in days.
_HORIZONS = (2, 2, 7, 13, 13, 13, 28, 28, 60, 330)
_STAYS = (3, 7, 7, 14, 25)
_STYLES = ("relative",) * 4 + ("open",) * 3 + ("absolute",) * 3
_TRIES = 8


def any_today(rng: Random) -> date:
    return _FIRST_TODAY + timedelta(rng.randrange(_TODAYS))


def any_date(rng: Random, today: date, after: date | None) -> str:
    ahead = rng.randint(1, rng.choice(_STAYS)) if after else rng.randint(0, rng.choice(_HORIZONS))
    return ((after or today) + timedelta(ahead)).isoformat()


class Calendar:
    def __init__(self, schema: Schema, grammar: Grammar, numbers: tuple[str, ...]) -> None:
        self._schema, self._grammar, self._numbers = schema, grammar, numbers
        self._matcher = Matcher(schema)

    def day(self, day: date, **counts: str) -> Subject:
        holes = {
            "d": day.day,
            "dd": f"{day.day:02}",
            "m": day.month,
            "mm": f"{day.month:02}",
            "year": day.year,
        }
        scopes = (f"of_month={day.day}", f"month={day.month}", f"weekday={day.weekday()}", "calendar")
        return Subject(
            self._grammar.rules(scopes), {key: str(text) for key, text in holes.items()} | counts, {}
        )

    def say(
        self, day: date, today: date, after: date | None, near: date | None, rng: Random
    ) -> tuple[str, bool]:
        """Words that mean `day` in these circumstances, and whether they are of the kind of "tomorrow"."""
        days, spelt = (day - today).days, self._numbers if rng.random() < 0.5 else ()
        # A count of one has forms of its own, and nobody counts far. "?" spoils a form.
        counts = {
            name: "?" if not 2 <= count <= 14 else spelt[count] if spelt else str(count)
            for name, count in (("days", days), ("weeks", days // 7), ("gap", (day - (after or day)).days))
        }
        subject = self.day(day, **counts)
        for style in rng.choice(_STYLES), rng.choice(_STYLES), "absolute":
            for _ in range(_TRIES):
                text = subject.say(style, rng.random)
                tokens = tokenise(text, self._matcher.language, self._matcher.finder)
                for start, end, wording, _ in tokens.dates:
                    whole = end - start == len(tokens.words) and "?" not in text
                    if (
                        whole
                        and wording
                        and (after or not wording.later)
                        and resolve(wording, today, after, near) == day
                    ):
                        return text, style == "relative"
        return subject.say("iso", rng.random), False

    def settled(self, turn: Turn, changes: dict[str, str | None]) -> dict[str, str | None] | None:
        """The turn's changes, or None if the words around a date have made it another: "May 3, sorry, the 4th"."""
        assert turn.occasion is not None
        slots = self._schema.date_slots
        texts = (turn.user[0].text, turn.system, *(act.value or "" for act in turn.system_acts))
        matches = [self._matcher.match(text, None, turn.occasion) for text in texts]
        # "Eight tonight" gives the day along with the time.
        timed = {m.start for m in matches[0].mentions if ":" in m.value and m.value in changes.values()}
        if len(slots) == 1 and any(said.start in timed for said in matches[0].tokens.dates):
            return None if slots[0] in changes else changes | {slots[0]: turn.occasion.today.isoformat()}
        for name in slots:
            if (value := changes.get(name)) is None or value == DONTCARE:
                continue
            bit = 1 << self._matcher.slots[name]
            if not any(m.value == value and m.slots & bit for match in matches for m in match.mentions):
                return None
            first = changes.get(self._schema.slots[name].after or "") or ""
            if iso_date(first) and first >= value:
                return None
        return changes
