"""Turns that take values over from another topic: "the same day", "from the hotel to the restaurant"."""

from slotstream.schema import DONTCARE
from slotstream_training.synthesis import parts
from slotstream_training.synthesis.initiatives import constraints, with_others
from slotstream_training.synthesis.parts import Part
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.prompts import Exchange
from slotstream_training.synthesis.scene import Scene


def _referable(scene: Scene) -> list[Profile]:
    profiles = scene.book.profiles.values()
    named = {name for profile in profiles for name in profile.usage.copies}
    return [p for p in profiles if p.name in named or (p.shared and "same" in scene.about(p).rules.names)]


def prepare(scene: Scene) -> Exchange | None:
    """States something that a later turn can refer to, in a new topic. One venue leads to another."""
    options = [profile for profile in _referable(scene) if not scene.filled(profile.usage.topic)]
    if any(profile.usage.venue for profile in scene.filled(None)) or scene.chance(0.3):
        options = [profile for profile in options if profile.usage.venue]
    if not options:
        return None
    return constraints(scene, with_others(scene, parts.stated(scene, scene.pick(options)), (0, 1, 1, 2)))


def refer(scene: Scene) -> Exchange | None:
    if len(scene.book.topics) == 1 or not scene.state:
        return None
    topics = scene.rng.sample(list(scene.book.topics), len(scene.book.topics))
    if scene.chance(0.5):
        topics.sort(key=lambda topic: not any(profile.usage.copies for profile in scene.book.topics[topic]))
    for topic in topics:
        pool = scene.unfilled(topic) if scene.chance(0.85) else scene.book.topics[topic]
        if targets := [profile for profile in pool if parts.sources(scene, profile)]:
            break
    else:
        return None
    if (journey := _between(scene, targets)) and scene.chance(0.35):
        return journey
    said: list[Part] = []
    used: list[Profile] = []
    for profile in scene.some(targets, scene.pick((1, 2, 3))):
        if free := [source for source in parts.sources(scene, profile) if source not in used]:
            used.append(scene.pick(free))
            said.append(parts.copied(scene, profile, used[-1]))
    taken = {part.profile for part in said}
    if len(said) == 2 and all(p.shared for p in taken) and used[0].usage.topic == used[1].usage.topic:
        one, other, source = ([scene.about(p)] for p in (said[0].profile, said[1].profile, used[0]))
        both = scene.about(said[0].profile, "copy_two", one=one, other=other, source=source)
        said = [Part(said[0].profile, both, parts.changes_of(said))] if scene.chance(0.5) else said
    others = [o for o in parts.companions(scene, said[0].profile, scene.pick((0, 1, 2))) if o not in taken]
    # With one end of a journey referred to, the other is usually named: "from there to the station".
    ends = [
        p for p in targets if p.name in said[0].profile.rivals and p.usage.copies and p.slot.type == "list"
    ]
    if scene.chance(0.6):
        others += [end for end in ends if end not in taken and end not in others]
    return constraints(scene, said + [parts.stated(scene, other) for other in others])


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
