"""Turns in which the user takes the lead. Each gives None where the dialogue so far does not allow it."""

from collections.abc import Callable

from slotstream.schema import DONTCARE
from slotstream_training.synthesis import parts
from slotstream_training.synthesis.parts import Part
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.prompts import Exchange
from slotstream_training.synthesis.scene import Scene

Maker = Callable[[Scene, Profile], Part]


def _topic(scene: Scene) -> str:
    if scene.topic is not None and scene.unfilled(scene.topic) and scene.chance(0.7):
        return scene.topic
    return scene.pick(list(scene.book.topics))


def _shared(scene: Scene, profile: Profile) -> bool:
    """Whether another topic has a slot that the same words could be about."""
    others = scene.book.profiles.values()
    return any(o.kind == profile.kind and o.usage.topic != profile.usage.topic for o in others)


def _constraints(scene: Scene, said: list[Part], rule: str = "inform") -> Exchange:
    topic = said[0].profile.usage.topic
    scene.rng.shuffle(said)
    if topic != scene.topic:
        obvious = any(part.attributive and not _shared(scene, part.profile) for part in said)
        if not obvious or scene.chance(0.5):
            rule = "return_to" if scene.filled(topic) else "open"
    elif not scene.state and scene.chance(0.4):
        rule = "open"
    elif len(said) == 1 and not said[0].attributive and scene.chance(0.6):
        rule = "single"
    return Exchange(rule, parts.combine(scene, said), parts.changes_of(said), topic=topic)


def _with_others(scene: Scene, part: Part, counts: tuple[int, ...]) -> list[Part]:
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


def telling(make: Maker, counts: tuple[int, ...]) -> Callable[[Scene], Exchange | None]:
    """A turn about one slot in the way of `make`, with as many further slots as one of `counts`."""

    def move(scene: Scene) -> Exchange | None:
        topic = _topic(scene)
        unfilled = scene.unfilled(topic)
        choices = unfilled if unfilled and scene.chance(0.75) else scene.book.topics[topic]
        return _constraints(scene, _with_others(scene, make(scene, scene.some(choices)[0]), counts))

    return move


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


def _revisable(scene: Scene) -> Profile | None:
    filled = scene.filled(scene.topic if scene.chance(0.85) else None)
    return scene.some(filled)[0] if filled else None


def correct(scene: Scene) -> Exchange | None:
    """A change of mind about one slot or two."""
    if (profile := _revisable(scene)) is None or (old := scene.held(profile)) is None:
        return None
    topic, part = profile.usage.topic, parts.stated(scene, profile)
    if topic != scene.topic and _shared(scene, profile):
        return Exchange("change_other_topic", parts.combine(scene, [part]), part.changes, topic=topic)
    if profile.slot.type == "boolean" or scene.chance(0.3):
        others = [
            other for other in scene.book.topics[topic] if other is not profile and not other.usage.venue
        ]
        said = [parts.varied(scene, other) for other in scene.some(others, scene.pick((0, 1)))]
        said.insert(scene.pick((0, 1)), part)
        return Exchange("change_several", parts.combine(scene, said), parts.changes_of(said), topic=topic)
    # A bare value goes to the one slot that it could replace, or else to the one just talked about.
    rivals = [rival for rival in profile.rivals if rival in scene.state]
    clear = not rivals or (profile.name in scene.recent and not set(rivals) & set(scene.recent))
    new = scene.value(profile, part.changes[profile.name] or old, literal=True)
    links = {"old": [scene.value(profile, old, literal=True)], "new": [new], "free": [part.subject]}
    subject = scene.about(profile, *(("bare",) if clear else ()), **links)
    return Exchange("change", subject, part.changes, topic=topic, elliptical=bool(profile.rivals))


def retract(scene: Scene) -> Exchange | None:
    if (profile := _revisable(scene)) is None:
        return None
    part = parts.waived(scene, profile)
    if part.changes[profile.name] != DONTCARE:
        return None
    if scene.recent == (profile.name,) and scene.chance(0.2):
        return Exchange("retract_that", scene.about(profile), part.changes, elliptical=True)
    return _constraints(scene, _with_others(scene, part, (0, 0, 0, 1)), "change_several")


def reject(scene: Scene) -> Exchange | None:
    """Negates a value of a slot that is already filled."""
    if (profile := _revisable(scene)) is None:
        return None
    return _constraints(scene, [scene.pick((parts.refused, parts.preferred))(scene, profile)])


def refer(scene: Scene) -> Exchange | None:
    """Takes one value or more over from another topic."""
    if len(scene.book.topics) == 1 or not scene.state:
        return None
    for topic in scene.rng.sample(list(scene.book.topics), len(scene.book.topics)):
        if targets := [profile for profile in scene.unfilled(topic) if parts.sources(scene, profile)]:
            break
    else:
        return None
    said: list[Part] = []
    used: list[Profile] = []
    for profile in scene.some(targets, scene.pick((1, 2, 3))):
        if free := [source for source in parts.sources(scene, profile) if source not in used]:
            used.append(scene.pick(free))
            said.append(parts.copied(scene, profile, used[-1]))
    if (journey := _between(scene, targets)) and scene.chance(0.25):
        return journey
    taken = {part.profile for part in said}
    others = [o for o in parts.companions(scene, said[0].profile, scene.pick((0, 1, 2))) if o not in taken]
    return _constraints(scene, said + [parts.stated(scene, other) for other in others])


def _between(scene: Scene, targets: list[Profile]) -> Exchange | None:
    """A journey "between the two" venues, which runs from the one that was named first."""
    ends = [profile for profile in targets if profile.usage.copies and profile.slot.type == "list"]
    if len(ends) != 2:
        return None
    ends.sort(key=lambda profile: "between" not in scene.about(profile).rules.names)
    venues = [scene.state[name][0] for name in scene.state if name in ends[0].usage.copies]
    if len(venues) != 2 or DONTCARE in venues:
        return None
    changes: parts.Changes = {end.name: venue for end, venue in zip(ends, venues, strict=True)}
    return Exchange("between", scene.about(ends[0]), changes, topic=ends[0].usage.topic)
