"""A MultiWOZ dialogue as the repairs see it: who mentioned what, the topic of each turn, and label timelines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from slotstream.text.lexicon import Kind, Mention
from slotstream.text.matcher import Matcher
from slotstream.text.tokens import QUESTION
from slotstream_training.dialogues import Dialogue

# The values of which any is right; empty for unset.
Label = tuple[str, ...]

VENUE_DOMAINS = ("attraction", "hotel", "restaurant")
_TOPICS = {
    "attraction": r"attractions?|museums?|colleges?|theat(re|er)s?|night ?clubs?|entertainment|architecture|parks?"
    r"|pools?|cinemas?|boats?|sports|concert ?halls?|places? to (go|visit)|to (do|see)|entrance",
    "hotel": r"hotels?|guest ?houses?|stay(ing)?|rooms?|nights|stars?|parking|wifi|internet|lodging|accommodations?",
    "restaurant": r"restaurants?|food|eat|dine|dining|dinner|lunch|table|cuisine",
    "taxi": r"taxis?|cab|car|ride",
    "train": r"trains?|tickets?|tr\d+",
}
_TOPIC_WORDS = {domain: re.compile(rf"\b({words})\b") for domain, words in _TOPICS.items()}
# Venues whose names are everyday words, unless written as names.
_EVERYDAY = {
    "ask": "Ask|called ask",
    "the place": "The Place|called the place",
    "good luck": "Good Luck|luck chin",
}


class Speech:
    """One utterance. `text` is its normalised words, with `,` for any pause and `?` for a question mark."""

    def __init__(self, raw: str, matcher: Matcher) -> None:
        match = matcher.match(raw)
        self.raw = raw
        self._slots = matcher.slots
        self._words = [
            word + (" ?" if mark == QUESTION else " ," if mark else "")
            for word, mark in zip(match.words, match.tokens.marks, strict=True)
        ]
        self.text = " ".join(self._words)
        self._all = match.mentions
        self._clear = [
            m
            for m in match.mentions
            if m.kind != Kind.NESTED and (m.value not in _EVERYDAY or re.search(_EVERYDAY[m.value], raw))
        ]

    def has(self, pattern: str) -> bool:
        return says(pattern, self.text)

    def mentions(self, slot: str) -> list[Mention]:
        """Those that can be relied on."""
        return [m for m in self._clear if m.slots >> self._slots[slot] & 1]

    def values(self, slot: str) -> set[str]:
        return {mention.value for mention in self.mentions(slot)}

    def may_say(self, label: Label) -> bool:
        return any(mention.value in label for mention in self._all)

    def before(self, mention: Mention) -> str:
        return " ".join(self._words[: mention.start])

    def after(self, mention: Mention) -> str:
        """Starts with the mention's own punctuation, if it has any."""
        return " ".join([*self._words[mention.end - 1].split()[1:], *self._words[mention.end :]])

    def clauses(self) -> list[str]:
        return [clause.strip() for clause in re.findall(r"[^,?]+\??", re.sub(r"\bbut\b", ",", self.text))]

    def topics(self) -> list[str]:
        """Domains that it speaks of, the latest last."""
        ends = {
            d: max((m.end() for m in words.finditer(self.text)), default=0)
            for d, words in _TOPIC_WORDS.items()
        }
        named = [domain for domain in VENUE_DOMAINS if not ends[domain] and self.mentions(f"{domain}-name")]
        return named + sorted(filter(ends.__getitem__, ends), key=ends.__getitem__)


def says(pattern: str, text: str) -> bool:
    """Whether the pattern occurs, on word boundaries."""
    return re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text) is not None


@dataclass(frozen=True)
class Run:
    """Turns `start` up to `end`, through which a slot has one label."""

    slot: str
    start: int
    end: int
    label: Label
    previous: Label


class Reading:
    def __init__(self, dialogue: Dialogue, matcher: Matcher) -> None:
        self._dialogue = dialogue
        self.system = [Speech(t.turn.system, matcher) for t in dialogue.turns]
        self.user = [Speech(t.turn.user[0].text if t.turn.user else "", matcher) for t in dialogue.turns]
        self.labels = {slot: [t.state.get(slot, ()) for t in dialogue.turns] for slot in matcher.slots}
        self.turns = range(len(dialogue.turns))
        # The one domain that the user speaks of in each turn, or None where that is in doubt.
        self.topic = list(self._topics())

    def runs(self) -> Iterator[Run]:
        """Every change of label. Each is read when reached, so a repair sees those made before it."""
        for slot, labels in self.labels.items():
            for turn in self.turns if any(labels) else ():
                if self.changes(slot, turn):
                    yield Run(slot, turn, self.end(slot, turn), labels[turn], self.previous(slot, turn))

    def previous(self, slot: str, turn: int) -> Label:
        return self.labels[slot][turn - 1] if turn else ()

    def changes(self, slot: str, turn: int) -> bool:
        return self.labels[slot][turn] != self.previous(slot, turn)

    def changed(self, turn: int) -> dict[str, Label]:
        """The slots that get a new value in this turn."""
        return {
            s: labels[turn] for s, labels in self.labels.items() if labels[turn] and self.changes(s, turn)
        }

    def end(self, slot: str, turn: int) -> int:
        return next((later for later in self.turns[turn + 1 :] if self.changes(slot, later)), len(self.turns))

    def set(self, slot: str, start: int, label: Label, end: int | None = None) -> None:
        """By default, until the slot's next change."""
        end = self.end(slot, start) if end is None else end
        self.labels[slot][start:end] = [label] * (end - start)

    def dialogue(self) -> Dialogue:
        turns = (
            replace(turn, state={slot: labels[at] for slot, labels in self.labels.items() if labels[at]})
            for at, turn in enumerate(self._dialogue.turns)
        )
        return replace(self._dialogue, turns=tuple(turns))

    def _topics(self) -> Iterator[str | None]:
        current = None
        for turn in self.turns:
            if len(offered := self.system[turn].topics()) == 1 and (
                current != "taxi" or offered == ["train"]
            ):
                current = offered[0]
            spoken = self.user[turn].topics()
            labelled = {slot.partition("-")[0] for slot in self.changed(turn)}
            # A taxi's passenger names hotels and restaurants without asking for one.
            if "taxi" in labelled or (self.user[turn].has("taxi|cab") and "train" not in spoken):
                spoken = ["taxi"] if labelled <= {"taxi"} else [*spoken, "taxi"]
            candidates = labelled | set(spoken)
            if len(candidates) <= 1:
                current = next(iter(candidates), current)
            else:
                current = next((domain for domain in reversed(spoken) if domain in labelled), None)
            yield current if len(candidates) <= 1 else None
