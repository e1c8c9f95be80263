"""Turns in which the user takes the lead. Each gives None where the dialogue so far does not allow it."""

from collections.abc import Callable
from datetime import date

from slotstream_training.synthesis import parts
from slotstream_training.synthesis.dates import any_date
from slotstream_training.synthesis.parts import Part
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.prompts import Exchange, Move
from slotstream_training.synthesis.scene import Scene

Maker = Callable[[Scene, Profile], Part]
# The rules that simply state constraints.
PLAIN = ("inform", "open", "open_booking")


def _topic(scene: Scene) -> str:
    if scene.topic is not None and scene.unfilled(scene.topic) and scene.chance(0.7):
        return scene.topic
    return scene.pick(list(scene.book.topics))


def constraints(scene: Scene, said: list[Part], rule: str = "inform") -> Exchange:
    topic = said[0].profile.usage.topic
    scene.rng.shuffle(said)
    if topic != scene.topic:
        obvious = any(part.attributive and not part.profile.shared for part in said)
        if not obvious or scene.chance(0.5):
            rule = "return_to" if scene.filled(topic) else "open"
    elif scene.chance(0.4 * (not scene.state) + 0.4 * any("noun" in p.profile.usage.like for p in said)):
        rule = "open"
    elif len(said) == 1 and not said[0].attributive and scene.chance(0.6):
        rule = "single"
    subject = parts.combine(scene, said)
    details = all(part.profile.usage.booking for part in said) and "reserve" in subject.rules.names
    if details and rule in (*PLAIN, "return_to") and scene.chance(0.5):
        rule = "open_booking"
    return Exchange(rule, subject, parts.changes_of(said), topic=topic)


def with_others(scene: Scene, part: Part, counts: tuple[int, ...]) -> list[Part]:
    said = [part]
    for other in parts.companions(scene, part.profile, scene.pick(counts)):
        extra = parts.varied(scene, other)
        # Nobody travels from a place to the same place.
        earlier = parts.changes_of(said)
        if other.slot.type != "list" or all(
            earlier.get(r) not in extra.changes.values() for r in other.rivals
        ):
            said.append(extra)
    return said


def telling(make: Maker, counts: tuple[int, ...]) -> Move:
    """A turn about one slot in the way of `make`, with as many further slots as one of `counts`."""

    def move(scene: Scene) -> Exchange | None:
        topic = _topic(scene)
        unfilled = scene.unfilled(topic)
        choices = unfilled if unfilled and scene.chance(0.75) else scene.book.topics[topic]
        return constraints(scene, with_others(scene, make(scene, scene.some(choices)[0]), counts))

    return move


def repeat(scene: Scene) -> Exchange | None:
    """Says again what is already set, as people do when the bot seems not to have heard."""
    filled = [] if scene.topic is None else scene.filled(scene.topic)
    said = [parts.stated(scene, p, scene.held(p)) for p in scene.some(filled, scene.pick((1, 1, 1, 2, 3)))]
    return constraints(scene, said) if said else None


def example(scene: Scene) -> Exchange | None:
    """One of the schema's annotated examples, with other values."""
    if not scene.book.examples:
        return None
    rule, profiles = scene.pick(scene.book.examples)
    said: list[Part] = []
    for profile in profiles:
        said.append(parts.stated(scene, profile, scene.draw(profile, *parts.changes_of(said).values())))
    subject = scene.sentence(None, **{str(i): [part.subject] for i, part in enumerate(said)})
    return Exchange(
        rule, subject, parts.changes_of(said), topic=said[0].profile.usage.topic if said else None
    )


def broach(scene: Scene) -> Exchange | None:
    """Brings a topic up and sets nothing: "I need somewhere to stay"."""
    topic = scene.pick(list(scene.book.topics))
    return None if scene.filled(topic) else Exchange("broach", scene.sentence(topic), {}, topic=topic)


def both_or_neither(scene: Scene) -> Exchange | None:
    """Two yes-or-no slots under one verb: "I don't need parking or wifi"."""
    topic = scene.pick(list(scene.book.topics))
    pair = scene.some([profile for profile in scene.book.topics[topic] if profile.slot.type == "boolean"], 2)
    if len(pair) < 2:
        return None
    scope, *answers = scene.pick((("both", 0, 0), ("neither", 1, 1), ("only_one", 0, 1)))
    subject = scene.about(pair[0], scope, one=[scene.about(pair[0])], other=[scene.about(pair[1])])
    changes: parts.Changes = {p.name: p.slot.choices[i] for p, i in zip(pair, answers, strict=True)}
    others = [other for other in parts.companions(scene, pair[0], scene.pick((0, 1))) if other not in pair]
    return constraints(scene, [Part(pair[0], subject, changes), *(parts.stated(scene, o) for o in others)])


def period(scene: Scene) -> Exchange | None:
    """Two dates in one breath, of which the second leans on the first: "from March 28 to the 2nd"."""
    dated = [profile for profile in scene.book.profiles.values() if profile.slot.type == "date"]
    pairs = [(start, end) for start in dated for end in dated if end.slot.after == start.name]
    if not pairs and len(dated) == 2 and "starts_period" in scene.about(dated[0]).rules.names:
        pairs = [(dated[0], dated[1])]
    if not pairs or (calendar := scene.book.calendar) is None:
        return None
    start, end = scene.pick(pairs)
    first = date.fromisoformat(here := scene.draw(start))
    last = date.fromisoformat(there := any_date(scene.rng, scene.today, first))
    links = {"start": [scene.value(start, here)], "end": [scene.dated(end, there, first, None)]}
    subject = scene.about(start, "period", first=[calendar.day(first)], last=[calendar.day(last)], **links)
    others = [other for other in parts.companions(scene, start, scene.pick((0, 1, 2))) if other is not end]
    both = Part(start, subject, {start.name: here, end.name: there})
    return constraints(scene, [both, *(parts.stated(scene, other) for other in others)])


def route(scene: Scene) -> Exchange | None:
    """Both ends of a journey in one breath, where only their order may tell them apart: "Ely to York"."""
    starts = [p for p in scene.book.profiles.values() if p.rivals and "route" in scene.about(p).rules.names]
    if not starts:
        return None
    start = scene.pick(starts)
    end = scene.book.profiles[start.rivals[0]]
    here, there = scene.held(start), scene.held(end)
    if here and there and start.usage.topic == scene.topic and scene.chance(0.5):
        return Exchange("reverse_route", scene.about(start), {start.name: there, end.name: here})
    here = scene.draw(start)
    there = scene.draw(end, here)
    subject = scene.about(start, "route", start=[scene.value(start, here)], end=[scene.value(end, there)])
    others = [other for other in parts.companions(scene, start, scene.pick((0, 1, 2, 3))) if other is not end]
    both = Part(start, subject, {start.name: here, end.name: there})
    return constraints(scene, [both, *(parts.stated(scene, other) for other in others)])
