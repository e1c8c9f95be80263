"""Constraints that the user states in so many words, and that the labels miss or record late."""

import re
from collections.abc import Iterator

from slotstream.schema import DONTCARE
from slotstream.text.lexicon import Kind, Mention
from slotstream_training.corpora.repair.reading import VENUE_DOMAINS, Reading, Speech, says

_FILLER = r"(?:(?:at|by|after|before|around|about|no later than|some ?time|any ?time|on \w+day|there) )*"
_TOWN = r"(?:(?:in |at |to |from )?(?!and|arriv|leav|depart)[a-z]+ ){0,2}"
# By the slot's last part: what must come just before its value, or just after it.
_CUES = {
    "area": (r"(?:in|on) (?:the )?(?:city |town )?", r"(?:side|part|area|of town|end)"),
    "arriveby": (rf"(?:arriv\w+|get there|be there) {_TOWN}{_FILLER}", None),
    "leaveat": (rf"(?:leav\w+|depart\w*) {_TOWN}(?:after|at) ", None),
    "bookpeople": (None, r"(?:people|person|tickets?|adults|guests|seats|of us)"),
    "bookstay": (None, r"nights?"),
    "stars": (None, r"stars?"),
    "bookday": (r"(?:on|starting|from|for|beginning|this) ", None),
    "booktime": (r"(?:at|for|try|about) ", None),
    "departure": (r"(?:from|departing|departs?|leaving|leaves|out of) ", None),
    "destination": (r"(?:to|into|(?:arrive|arrives|arriving) (?:in|at)) ", None),
    "day": (r"", None),
    "food": (r"", None),
    "pricerange": (r"", None),
    "type": (r"(?:a|an|any|some|for) (?:\w+ )?", None),
}
_OWN_DOMAIN = ("restaurant-food", "hotel-stars", "hotel-bookstay")
_OPPOSITES = {
    "arriveby": "leaveat",
    "leaveat": "arriveby",
    "departure": "destination",
    "destination": "departure",
}
_AMENITIES = {"hotel-parking": r"parking", "hotel-internet": r"wi ?fi|internet"}
_DOUBT = (
    r"not|no(?! later)|dont|doesnt|isnt|wont|without|less|too|or|but|except"
    r"|than(?<!later than)|instead of|matter|care"
)
# Asking about the venue on offer is not asking for another.
_ENQUIRY = (
    r"(is|are|does|do|will) (it|that|this|they|the|their|those|these|either)|if (it|they)"
    r"|whether|which|confirm|when"
)
NO_PREFERENCE = (
    r"(dont|do not|doesnt|does not) (really |much )?(care|matter|mind)|no (\w+ )?preferences?"
    r"|(dont|do not) (really )?have (a|any) (\w+ )?preferences?|not (too |really |that )?(picky|important|particular)"
    r"|isnt (\w+ )?important|any (\w+ ){0,3}(is|will be|would be) (fine|ok|good)|any (\w+ ){0,3}will (do|work)"
)
_SLOT_WORDS = {
    "area": r"area|(part|side) of (the )?(town|city)|location|located",
    "pricerange": r"price|pricing|prices|pricerange|cost",
    "food": r"(type|kind)s? of food|food type|cuisine",
    "stars": r"stars?|rating",
    "parking": _AMENITIES["hotel-parking"],
    "internet": _AMENITIES["hotel-internet"],
}


def swap_misplaced(reading: Reading) -> None:
    """An arrival time filed as the departure time, or the two stations the wrong way round."""
    for turn in reading.turns:
        changed = reading.changed(turn)
        if not any(slot.partition("-")[2] in _OPPOSITES for slot in changed):
            continue
        stated = dict(statements(reading, turn))
        for slot, value in stated.items():
            domain, _, part = slot.partition("-")
            other = f"{domain}-{_OPPOSITES.get(part)}"
            if changed.get(other) == (value,) and stated.get(other) != value:
                reading.set(
                    other, turn, (stated[other],) if other in stated else reading.previous(other, turn)
                )
                reading.set(slot, turn, (value,))


def add_late(reading: Reading) -> None:
    """Moves a label back to the turn in which the user first asked for it."""
    for run in reading.runs():
        if len(run.label) != 1 or run.slot.endswith("-name") or run.label == ("hotel",):
            continue
        for turn in range(run.start - 1, -1, -1):
            stated = dict(statements(reading, turn)).get(run.slot, run.label[0])
            if reading.changes(run.slot, turn) or stated != run.label[0]:
                break
            if _asked_for(reading, turn, run.slot, run.label[0]):
                reading.set(run.slot, turn, run.label, run.start)


def add_stated(reading: Reading) -> None:
    """Labels plain statements, among them corrections of an earlier value."""
    for turn in reading.turns:
        for slot, value in statements(reading, turn):
            claimed = any(value in label for s, label in reading.changed(turn).items() if _same_kind(s, slot))
            if value not in reading.labels[slot][turn] and not claimed and not reading.changes(slot, turn):
                reading.set(slot, turn, (value,))


def add_no_preference(reading: Reading) -> None:
    for turn in reading.turns:
        for slot in indifferences(reading, turn):
            if not reading.labels[slot][turn]:
                reading.set(slot, turn, (DONTCARE,))


def statements(reading: Reading, turn: int) -> Iterator[tuple[str, str]]:
    user, topic = reading.user[turn], reading.topic[turn]
    for slot in reading.labels:
        domain, _, part = slot.partition("-")
        if domain != topic and slot not in _OWN_DOMAIN:
            continue
        if slot in _AMENITIES:
            clauses = [clause for clause in user.clauses() if says(_AMENITIES[slot], clause)]
            wanted = rf"(need|want|like|with|include|includes|including|should|must|has|offers) .*({_AMENITIES[slot]})"
            if clauses and all(
                says(wanted, c) and not says(f"{_DOUBT}|{_ENQUIRY}|if|know", c) for c in clauses
            ):
                yield slot, "yes"
        elif part in _CUES and (domain != "taxi" or part in ("arriveby", "leaveat")):
            cued = [mention for mention in user.mentions(slot) if _cued(user, mention, part)]
            alone = len({mention.value for mention in cued}) == 1 and cued[0].value != "hotel"
            if alone and _plain(user, cued[0]) and not _describes_choice(reading, turn, slot):
                yield slot, cued[0].value


def indifferences(reading: Reading, turn: int) -> Iterator[str]:
    """The slots named beside "I don't mind", or else the one that the bot asked about."""
    user, topic = reading.user[turn], reading.topic[turn]
    if topic not in VENUE_DOMAINS or not user.has(NO_PREFERENCE):
        return
    clauses = [clause for clause in user.clauses() if says(NO_PREFERENCE, clause)]
    said = re.split(r"\b(?:as long as|so long as|just|if)\b", " , ".join(clauses))[0]
    parts = [part for part, words in _SLOT_WORDS.items() if says(words, said)]
    if not parts and len(said.split()) <= 7:
        asked = " ".join(clause for clause in reading.system[turn].clauses() if clause.endswith("?"))
        parts = [part for part, words in _SLOT_WORDS.items() if says(words, asked)]
        parts = parts if len(parts) == 1 else []
    for slot in (f"{topic}-{part}" for part in parts):
        if slot in reading.labels and (slot.endswith("stars") or not user.mentions(slot)):
            yield slot


def literal(user: Speech, mention: Mention) -> bool:
    """Not a bare number, nor 22:15 read from "10:15": this corpus writes a 24-hour clock."""
    if mention.kind >= Kind.HOUR:
        return re.search(rf"(?<!\d)0?{mention.value.removeprefix('0')}", user.raw) is not None
    return mention.kind != Kind.NUMBER


def _asked_for(reading: Reading, turn: int, slot: str, value: str) -> bool:
    """Looser than a statement, because a later label already vouches for the value."""
    user, (domain, _, part) = reading.user[turn], slot.partition("-")
    if value == DONTCARE:
        return slot in indifferences(reading, turn)
    if (slot, value) in statements(reading, turn):
        return True
    if reading.topic[turn] != domain or any(value in label for label in reading.changed(turn).values()):
        return False
    mentions = [mention for mention in user.mentions(slot) if mention.value == value]
    return part not in ("bookstay", "stars") and any(literal(user, m) and _plain(user, m) for m in mentions)


def _cued(user: Speech, mention: Mention, part: str) -> bool:
    before, after = _CUES[part]
    if mention.kind >= Kind.HOUR and not literal(user, mention):
        return False
    if mention.kind == Kind.MISSPELT or (mention.value == "cheap" and user.has("cheaper")):
        return False
    if mention.kind == Kind.SYNONYM and part in ("type", "pricerange", "food"):
        return False
    leads = before is not None and re.search(rf"(?<!\w){before}$", f"{user.before(mention)} ".lstrip())
    return bool(leads or (after and re.match(rf"{after}\b", user.after(mention))))


def _plain(user: Speech, mention: Mention) -> bool:
    lead = re.split(r"[,?]|(?<!anything )\bbut\b", user.before(mention))[-1]
    return not says(f"{_DOUBT}|{_ENQUIRY}", lead) and not re.match(r"(\w+ )?or\b", user.after(mention))


def _describes_choice(reading: Reading, turn: int, slot: str) -> bool:
    """As in "the museum's phone number", or "the one that leaves at 9:40" among those offered."""
    domain, _, part = slot.partition("-")
    if part in ("leaveat", "arriveby"):
        return any(said.values(slot) & reading.user[turn].values(slot) for said in reading.system[: turn + 1])
    named = f"{domain}-name"
    is_named = domain in VENUE_DOMAINS and (reading.labels[named][turn] or reading.user[turn].mentions(named))
    return bool(is_named) and not part.startswith("book")


def _same_kind(slot: str, other: str) -> bool:
    """One number may count both people and nights, but one town or time serves one slot."""
    return slot == other or not other.endswith(("people", "stay", "stars", "parking", "internet"))
