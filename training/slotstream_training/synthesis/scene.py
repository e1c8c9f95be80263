"""The state of one dialogue being made up, and the subjects that its sentences are about."""

import re
from collections.abc import Sequence
from datetime import date
from random import Random
from typing import TypeVar

from slotstream.schema import DONTCARE
from slotstream.text.calendar import iso_date
from slotstream_training.dialogues import State
from slotstream_training.synthesis.dates import any_date, any_today
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.phrasebook import Phrasebook, Profile

T = TypeVar("T")

# Stands for the spaces inside a value until noise has been added, so that no filler splits it.
GLUE = "\x01"
_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d")
_MINUTES = (0,) * 14 + (30,) * 8 + (15, 45) * 5 + (5, 10, 20, 25, 35, 40, 50, 55)


class Scene:
    def __init__(self, book: Phrasebook, rng: Random) -> None:
        self.book = book
        self.rng = rng
        self.state: State = {}
        self.added: dict[str, list[str]] = {}
        # Values said without having been added, which the session must then never add.
        self.unknown: set[str] = set()
        # The words of text slots' values. These are copied as they stand, so a typo would change the label.
        self.verbatim: set[str] = set()
        # The values put into words for the turn at hand.
        self.voiced: set[str] = set()
        # None until the user has brought one up, where the schema has several.
        self.topic = next(iter(book.topics)) if len(book.topics) == 1 else None
        # The slots that the last turn changed, which "that" and "it" refer to.
        self.recent: tuple[str, ...] = ()
        self.novelty = 0.6 if self.chance(0.12) else 0.0
        self.spelling = self.pick((0.1, 0.3, 0.9))
        self.today = any_today(rng) if book.calendar else date.min

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.rng.random() * len(options))]

    def some(self, profiles: Sequence[Profile], count: int = 1) -> list[Profile]:
        """Up to `count` of the slots, drawn by weight, in random order."""
        random = self.rng.random
        return sorted(profiles, key=lambda profile: -(random() ** (1 / profile.usage.weight)))[:count]

    def held(self, profile: Profile) -> str | None:
        """The slot's value, if it has one that can be put into words. Corpus labels may be malformed."""
        value = self.state.get(profile.name, (DONTCARE,))[0]
        match profile.slot.type:
            case "time":
                return value if _TIME.fullmatch(value) else None
            case "date":
                return value if iso_date(value) else None
            case "number":
                return value if value.isdecimal() else None
            case "boolean":
                return value if value in profile.slot.choices else None
        return None if value == DONTCARE else value

    def filled(self, topic: str | None) -> list[Profile]:
        profiles = self.book.profiles.values() if topic is None else self.book.topics[topic]
        return [profile for profile in profiles if profile.name in self.state and self.held(profile)]

    def unfilled(self, topic: str) -> list[Profile]:
        return [profile for profile in self.book.topics[topic] if profile.name not in self.state]

    def draw(self, profile: Profile, *taken: str | None) -> str:
        """A value other than the slot's own and those `taken`, as far as the slot has enough."""
        avoid = {*taken, *self.state.get(profile.name, ())}
        if profile.slot.type == "list":
            avoid.update(value for rival in profile.rivals for value in self.state.get(rival, ()))
        for _ in range(20):
            if (value := self._any_value(profile)) not in avoid:
                break
        return value

    def _any_value(self, profile: Profile) -> str:
        slot, span = profile.slot, profile.usage.span
        if slot.type == "time":
            minute = self.rng.randrange(60) if self.chance(0.04) else self.pick(_MINUTES)
            return f"{self.rng.randint(*span or (6, 23)):02}:{minute:02}"
        if slot.type == "date":
            return any_date(self.rng, self.today, self._date_in(slot.after))
        if slot.type == "number":
            if not span and slot.values and self.chance(0.8):
                return self.pick(slot.values)
            return str(self.rng.randint(*span or (1, 10 if self.chance(0.8) else 40)))
        if profile.free_text:
            text = self.any_text(profile)
            self.verbatim.update(re.findall(r"[^\W\d_]+", text))
            return text
        if slot.type == "list" and self.chance(self.novelty) and (value := self.invent(profile)):
            # Sessions add values that nobody goes on to say, too.
            for new in (value, self.invent(profile)):
                for name in (profile.name, *profile.rivals):
                    if new and new not in self.added.setdefault(name, []):
                        self.added[name].append(new)
            return value
        return self.pick(slot.choices)

    def any_text(self, profile: Profile) -> str:
        if profile.slot.values and not self.chance(profile.free_text):
            return self.pick(profile.slot.values)
        return " ".join(self.about(profile).say("new_value", self.rng.random).split())

    def invent(self, profile: Profile) -> str | None:
        """A value that the slot's list lacks, unless the slot is a closed set such as the weekdays."""
        value = " ".join(self.about(profile).say("new_value", self.rng.random).lower().split())
        known = value in profile.slot.values or value in self.book.value_words or value in self.unknown
        return None if known or not value else value

    def about(self, profile: Profile, *scopes: str, **links: Sequence[Subject]) -> Subject:
        """The slot itself, worded by `scopes` before its own."""
        return Subject(self.book.grammar.rules((*scopes, *profile.scopes)), {}, links)

    def sentence(self, topic: str | None, **links: Sequence[Subject]) -> Subject:
        return Subject(self.book.grammar.rules((f"topic:{topic}",)), {}, links)

    def value(self, profile: Profile, value: str, *, literal: bool = False) -> Subject:
        """The slot with a value. Unless `literal`, it may be paraphrased ("won't break the bank")."""
        slot, scopes, text = profile.slot, profile.scopes, value
        self.voiced.add(value)
        if slot.type == "date":
            return self.dated(profile, value, self._date_in(slot.after), self._date_in(profile.name))
        known, spelling = self.book.grammar.scopes, f"{profile.kind}~{value}"
        if slot.type == "boolean":
            answer = "yes" if value == slot.choices[0] else "no"
            scopes = (f"{profile.kind}={answer}", f"boolean={answer}", *scopes)
        else:
            # `kind~value` holds the ways to spell a value, and `kind=value` the ways to talk around it.
            paraphrases = () if literal else (f"{like}={value}" for like in reversed(profile.usage.like))
            for scope in (spelling, *paraphrases):
                if scope in known:
                    scopes = (scope, *scopes)
        if slot.type == "time":
            text = self._clock(profile, value)
        elif slot.type == "number":
            words = self.book.language.numbers
            if value.isdecimal() and int(value) < len(words) and self.chance(self.spelling):
                text = words[int(value)]
        elif slot.type == "list" and value in slot.synonyms and spelling not in known and self.chance(0.3):
            text = self.pick(slot.synonyms[value] or (value,))
        elif not literal and value in profile.short_forms and self.chance(0.25):
            text = self.pick(profile.short_forms[value])
        return Subject(self.book.grammar.rules(scopes), {"v": GLUE.join(text.split())}, {})

    def dated(self, profile: Profile, value: str, after: date | None, near: date | None) -> Subject:
        assert self.book.calendar is not None
        text, relative = self.book.calendar.say(date.fromisoformat(value), self.today, after, near, self.rng)
        scopes = ("relative_date", *profile.scopes) if relative else profile.scopes
        return Subject(self.book.grammar.rules(scopes), {"v": GLUE.join(text.split())}, {})

    def _date_in(self, slot: str | None) -> date | None:
        return iso_date(self.state[slot][0]) if slot in self.state else None

    def unmistakable(self, profile: Profile, value: str) -> Subject:
        """The value in so many words, and never bare ("at five") where it could be another slot's."""
        subject = self.value(profile, value, literal=True)
        evident = profile.name in self.state and not any(rival in self.state for rival in profile.rivals)
        return subject if evident or not profile.rivals else self.about(profile, "cued", it=[subject])

    def _clock(self, profile: Profile, value: str) -> str:
        hour, minute = int(value[:2]), int(value[3:])
        words, twelve, following = self.book.language.numbers, (hour - 1) % 12 + 1, hour % 12 + 1
        numbers = {"h24": hour, "h": twelve, "next": following, "m": minute, "left": (60 - minute) % 60}
        holes = {key: str(number) for key, number in numbers.items()}
        holes |= {f"{key}_word": words[number] for key, number in numbers.items()}
        holes |= {"hh": value[:2], "mm": value[3:]}
        first, last = profile.usage.plain_hours
        scopes = (
            f"clock={value}",
            f"minute={minute}",
            *(("plain_hour",) if first <= hour <= last else ()),
            f"hour={hour}",
            "clock",
        )
        known = tuple(scope for scope in scopes if scope in self.book.grammar.scopes)
        rule = "spoken" if self.chance(self.spelling) else "written"
        return Subject(self.book.grammar.rules(known), holes, {}).say(rule, self.rng.random)
