"""Labels that the dialogue gives no ground for."""

from rapidfuzz import fuzz

from slotstream.schema import DONTCARE
from slotstream_training.corpora.repair.reading import VENUE_DOMAINS, Reading, Run, Speech, says
from slotstream_training.corpora.repair.statements import literal, statements
from slotstream_training.corpora.repair.venues import searches_on

_REFERS = r"same|near|nearby|close|closer|next to|that (area|part|day|time|price)|similar|vicinity|walking"
_INDIFFERENT = (
    r"no|not|nope|dont|doesnt|isnt|any\w*|either|whatever|whichever|wherever|whenever|open|surprise|regardless"
    r"|flexible|matter|care|choose|pick|decide|favou?rite|recommend\w*|suggest\w*|up to you"
    r"|other (area|part|location)s?|different|another"
)
_TAKES_BACK = (
    r"instead|never ?mind|forget|(how|what) about|any|(different|another|other) (area|part|type|price)"
)
_GUESTHOUSE = r"guest ?houses?|bed and breakfasts?|b and bs?"
_HOTEL_AS_TYPE = (
    r"type (of |should be |is |to be )?(a )?hotel|hotel (type|style)|(be|prefer|is|its|only|rather have) (a |an )?hotel"
    r"|(actual|proper|real|regular|traditional) hotel|(preferably|specifically) a hotel"
    r"|hotel (specifically|in particular)"
)
_SEARCHED = ("area", "pricerange", "type", "food", "stars", "parking", "internet")
_AMENITY_WORDS = {"hotel-parking": r"park\w*|car", "hotel-internet": r"wi ?fi|internet|wireless|online|wife"}
# Users get these across in ways that no list covers: "just me", "won't break the bank".
_PARAPHRASED = ("bookpeople", "bookstay", "pricerange", "type", "parking", "internet")


def drop_unsaid(reading: Reading) -> None:
    """A value that nobody said gives way to what the user did say, or to the label before it."""
    for run in reading.runs():
        if not run.label or run.label == (DONTCARE,) or run.slot in _AMENITY_WORDS:
            continue
        part, user = run.slot.partition("-")[2], reading.user[run.start]
        heard = [*reading.user[: run.start + 1], *reading.system[: run.start + 1]]
        if user.may_say(run.label):
            continue
        stated = dict(statements(reading, run.start)).get(run.slot)
        was_heard = any(speech.may_say(run.label) for speech in heard)
        claimed = {value for label in reading.changed(run.start).values() for value in label}
        spare = {m.value for m in user.mentions(run.slot) if literal(user, m)} - claimed - {"hotel"}
        if len(spare) == 1 and part not in _PARAPHRASED and (part == "name" or not was_heard):
            stated = stated or spare.pop()
        if stated and stated in run.label[0] and _garbled(run.label[0], user.raw):
            continue
        if stated:
            reading.set(run.slot, run.start, (stated,), run.end)
        elif not (
            was_heard or _is_implied(reading, run) or any(_garbled(run.label[0], s.raw) for s in heard)
        ):
            _withdraw(reading, run)


def drop_system_values(reading: Reading) -> None:
    """What the bot says of one venue or one train describes it, and is no constraint of the user's."""
    for run in reading.runs():
        (domain, _, part), turn = run.slot.partition("-"), run.start
        if not run.label or run.label == (DONTCARE,) or reading.user[turn].has(_REFERS):
            continue
        if _user_says(reading, run, turn):
            continue
        recent = reading.system[max(turn - 1, 0) : turn + 1]
        if domain == "train" and part in ("leaveat", "arriveby"):
            offered = any(speech.may_say(run.label) for speech in reading.system[: turn + 1])
            described = offered and not any(speech.may_say(run.label) for speech in reading.user[:turn])
        elif domain in VENUE_DOMAINS and part in _SEARCHED:
            name = f"{domain}-name"
            one_venue = reading.labels[name][turn] or any(speech.mentions(name) for speech in recent)
            earlier = (t for t in range(turn) if reading.topic[t] in (domain, None))
            described = bool(one_venue) and not any(_user_says(reading, run, t) for t in earlier)
            # "Do you need parking?" is the user's to answer, and a first request may be a paraphrase.
            asked = [clause for clause in recent[-1].clauses() if clause.endswith("?")]
            described &= not any(says(_AMENITY_WORDS.get(run.slot, run.label[0]), clause) for clause in asked)
            described &= part not in _PARAPHRASED or any(_says(s, run) for s in reading.system[: turn + 1])
        else:
            described = False
        if described:
            _withdraw(reading, run)


def drop_generic_hotel(reading: Reading) -> None:
    """People call any lodging a hotel. It is the type only where set against a guesthouse, or called a type."""
    for run in reading.runs():
        if run.slot != "hotel-type" or run.label != ("hotel",):
            continue
        meant = (turn for turn in range(run.start, run.end) if _means_hotel(reading, turn, run))
        reading.set(run.slot, run.start, run.previous, next(meant, run.end))


def drop_unasked_dontcare(reading: Reading) -> None:
    for run in reading.runs():
        if run.label == (DONTCARE,):
            shown = (t for t in range(run.start, run.end) if reading.user[t].has(_INDIFFERENT))
            if run.slot.endswith("-name") or next(shown, None) != run.start:
                reading.set(run.slot, run.start, run.previous, run.end)


def keep_vanished(reading: Reading) -> None:
    """A value stays until the user takes it back."""
    for run in reading.runs():
        if run.label:
            continue
        (domain, _, part), turn = run.slot.partition("-"), run.start
        takes_back = reading.user[turn].has(_TAKES_BACK)
        if part == "name":
            replaced = any(
                said[turn].has("different|another|other|else") for said in (reading.user, reading.system)
            )
            takes_back |= replaced or len(run.previous) > 1 or searches_on(reading, turn, domain)
        returns = run.end < len(reading.turns) and reading.labels[run.slot][run.end] == run.previous
        if returns or not takes_back or reading.topic[turn] not in (domain, None):
            reading.set(run.slot, turn, run.previous, run.end)


def _withdraw(reading: Reading, run: Run) -> None:
    """Until the user does say it."""
    said = (t for t in range(run.start + 1, run.end) if _user_says(reading, run, t))
    on_topic = (t for t in said if reading.topic[t] in (run.slot.partition("-")[0], None))
    reading.set(run.slot, run.start, run.previous, next(on_topic, run.end))


def _user_says(reading: Reading, run: Run, turn: int) -> bool:
    user = reading.user[turn]
    if run.slot in _AMENITY_WORDS:
        return _says(user, run)
    mentions = user.mentions(run.slot)
    if run.slot == "hotel-stars" and not user.has(r"stars?|rat\w+"):
        return False
    return any(m.value in run.label for m in mentions) or _garbled(run.label[0], user.raw)


def _says(speech: Speech, run: Run) -> bool:
    words = _AMENITY_WORDS.get(run.slot)
    return speech.has(words) if words else speech.may_say(run.label)


def _garbled(value: str, text: str) -> bool:
    """Whether the text may hold the value in a spelling too poor for the matcher."""
    return len(value) > 5 and len(text) >= len(value) and fuzz.partial_ratio(value, text.lower()) >= 78


def _is_implied(reading: Reading, run: Run) -> bool:
    """Cambridge is taken for granted as one end of a journey, and a taxi links the venues booked."""
    domain, _, part = run.slot.partition("-")
    if part in _PARAPHRASED or run.label == ("cambridge",) or reading.user[run.start].has(_REFERS):
        return True
    return domain == "taxi" and any(
        labels[run.start] == run.label for slot, labels in reading.labels.items() if slot != run.slot
    )


def _means_hotel(reading: Reading, turn: int, run: Run) -> bool:
    user, system = reading.user[turn], reading.system[turn]
    if not user.has("hotels?"):
        return (
            turn == run.start
            and system.has(_GUESTHOUSE)
            and system.has("hotels?")
            and not user.has(_GUESTHOUSE)
        )
    contrasted = user.has(_GUESTHOUSE) or system.has(f"{_GUESTHOUSE}|type") or run.previous == ("guesthouse",)
    return user.has(_HOTEL_AS_TYPE) or (turn == run.start and contrasted)
