"""Venues that the user names, accepts or books, which the labels record far from always."""

from collections.abc import Callable

from slotstream_training.corpora.repair.reading import VENUE_DOMAINS, Reading, Speech, says

_BOOKED = r"(reference|confirmation|ref) (number|code|is)|successful\w*|(have|ive|are|youre|is|been) (booked|reserved)"
_FAILED = r"sorry|unfortunately|unable|unsuccessful|not (able|available)|cannot|cant|fully"
_AGREES = (
    r"^(yes|yeah|yep|sure)|(sounds?|seems?|looks?) (\w+ ){0,3}(good|great|perfect|fine|nice|lovely|wonderful|fun"
    r"|interesting|excellent|ok)|(that|it|1|one) (will|would|should) (\w+ )?(work|do|fine|great|good|perfect)"
    r"|(that|it) works|thatll (work|do)|(thats|that is) (fine|perfect|good)|^perfect|(try|take|with) (it|that)"
)
_USES = (
    r"book|reserve|reservation|booking|table for|address|phone|telephone|post ?code|postal|zip|entrance|admission"
    r"|fee|their|(what|which) (area|type|kind|part)|(what is|whats) the (area|price|type)|more (about|information)"
)
_ELSEWHERE = (
    r"another|different|other (option|suggestion|choice|one|place|hotel|restaurant)s?"
    r"|(something|anything|somewhere) else"
    r"|((how|what) about|(are|is) there|do you have) (?!(\w+ )?(entra|admis|fee|addr|phone|post))(an?|any\w*)"
    r"|instead|rather|not interested"
    r"|(dont|do not) (want|like) (that|it)"
)
_DECLINES = r"(dont|not|no|wont) (\w+ ){0,3}(need|book\w*|reserv\w+)"
_HESITATES = r"(does|do|is) (it|that|they|this) (\w+ )?(have|offer|include|in|a)|if (it|they|so)|as long as"


def add_chosen_venues(reading: Reading) -> None:
    """One that the user names, or an offer that they agree to, book, or ask how to reach."""
    _add(reading, _takes_up)


def add_booked_venues(reading: Reading) -> None:
    """One that the bot picked and booked when the user left the choice to it."""
    _add(reading, _is_booked)


def _add(reading: Reading, settles: Callable[[Reading, int, str], bool]) -> None:
    for domain in VENUE_DOMAINS:
        slot = f"{domain}-name"
        offer = None
        for turn in reading.turns:
            system, user = reading.system[turn], reading.user[turn]
            # A taxi's confirmation repeats names, and offers none.
            offered = set() if turn and reading.topic[turn - 1] == "taxi" else _named(system, slot)
            if offered:
                offer = next(iter(offered)) if len(offered) == 1 else None
            elif turn and reading.topic[turn - 1] not in (domain, None):
                offer = None
            searches = searches_on(reading, turn, domain)
            chosen = None
            if named := _named(user, slot):
                chosen = named.pop() if len(named) == 1 and _asks_for(reading, turn, slot) else None
            elif offer and not searches and settles(reading, turn, domain):
                chosen = offer
            if chosen and chosen not in reading.labels[slot][turn] and not reading.changed(turn).get(slot):
                reading.set(slot, turn, (chosen,))
            if named or searches or user.has(r"another|different|else|instead"):
                offer = None


def _named(speech: Speech, slot: str) -> set[str]:
    """Leaves out addresses such as "Lensfield Road" and "Hamilton Road"."""
    mentions = speech.mentions(slot)
    return {m.value for m in mentions if not says(r"^(road|rd|street|st|lane|way|avenue)", speech.after(m))}


def _asks_for(reading: Reading, turn: int, slot: str) -> bool:
    user = reading.user[turn]
    landmark = r"(near|close to|next to|as|not|than|of|from|between|to) (the )?$"
    lead = f"{user.before(user.mentions(slot)[0])} "
    wanted = not says(landmark, lead) or says(r"(number|address|code|go|fee|area) (of|to) (the )?$", lead)
    return wanted and not user.has("taxi|cab") and reading.topic[turn] != "taxi"


def searches_on(reading: Reading, turn: int, domain: str) -> bool:
    """Whether the user adds or changes a constraint, other than by repeating what the bot said."""
    return any(
        slot.startswith(domain)
        and "book" not in slot
        and "name" not in slot
        and not reading.system[turn].may_say(label)
        for slot, label in reading.changed(turn).items()
    )


def _is_booked(reading: Reading, turn: int, domain: str) -> bool:
    system = reading.system[turn]
    return domain != "attraction" and system.has(_BOOKED) and not system.has(_FAILED)


def _takes_up(reading: Reading, turn: int, domain: str) -> bool:
    system, user = reading.system[turn], reading.user[turn]
    if _is_booked(reading, turn, domain):
        return False
    if any(slot.startswith(f"{domain}-book") for slot in reading.changed(turn)):
        return not user.has(r"another|different|other")
    if reading.topic[turn] in (domain, None) and user.has(f"{_ELSEWHERE}|{_HESITATES}"):
        return False
    # A yes to "anything else?" is no yes to the venue.
    opening = user.clauses()[:2] if user.has(r"also|too|as well") else user.clauses()
    text = " , ".join(opening)
    agrees = says(_AGREES, text) and not (system.has(r"(anything|something) else") and user.has("^yes"))
    uses = says(_USES, user.text) and reading.topic[turn] in (domain, None) and not user.has(_DECLINES)
    return agrees or uses or (reading.topic[turn] == domain and user.has("address|phone|post ?code"))
