"""Turns the dates that were said into mentions for a schema's date slots."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime

from slotstream.schema import Schema
from slotstream.text.calendar import iso_date, resolve
from slotstream.text.dates import Said
from slotstream.text.lexicon import Kind, Mention
from slotstream.turn import Occasion


class DateSlots:
    def __init__(self, schema: Schema) -> None:
        names = list(schema.slots)
        self._bits = {names[index]: 1 << index for index in schema.of_type("date")}
        self._after = {name: schema.slots[name].after for name in self._bits}

    def mentions(self, dates: Sequence[Said], occasion: Occasion | None) -> Iterator[Mention]:
        """Each slot reads "the 8th" by the date before it in the utterance, or else by the dates held."""
        today, texts = occasion or (datetime.now(UTC).date(), ())
        held: dict[str | None, date | None] = {name: iso_date(text) for name, text in texts}
        previous: dict[str | None, date] = {}
        for start, end, wording, _ in dates:
            if wording is None:
                continue
            found: dict[tuple[Kind, date], int] = {}
            before = previous.copy()
            for name, bit in self._bits.items():
                leader = self._after[name]
                if name in before:
                    day = resolve(wording, today, near=before[name])
                else:
                    day = resolve(wording, today, held.get(leader), held.get(name))
                if day is None:
                    continue
                previous[name] = day
                found[Kind.DATE, day] = found.get((Kind.DATE, day), 0) | bit
                # "The 28th to the 2nd" and "the 28th, sorry, the 2nd" differ in words that the network reads.
                first = before.get(leader or name) if len(self._bits) > 1 else None
                if first and (last := resolve(wording, today, first)) and last != day:
                    found[Kind.DATE_FOLLOWING, last] = found.get((Kind.DATE_FOLLOWING, last), 0) | bit
            # The plain reading comes last, so it is the one that a later "yes" accepts.
            for (kind, day), slots in sorted(found.items(), reverse=True):
                yield Mention(start, end, day.isoformat(), slots, kind)
