"""Turns that go back on something said earlier."""

from slotstream.schema import DONTCARE
from slotstream_training.synthesis import parts
from slotstream_training.synthesis.initiatives import constraints, with_others
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.prompts import Exchange
from slotstream_training.synthesis.scene import Scene


def _revisable(scene: Scene) -> Profile | None:
    filled = scene.filled(scene.topic if scene.chance(0.85) else None)
    # People mostly go back on what they have just said.
    if scene.chance(0.4):
        filled = [profile for profile in filled if profile.name in scene.recent] or filled
    return scene.some(filled)[0] if filled else None


def correct(scene: Scene) -> Exchange | None:
    """A change of mind about one slot or two."""
    if (profile := _revisable(scene)) is None or (old := scene.held(profile)) is None:
        return None
    topic, part = profile.usage.topic, parts.stated(scene, profile)
    if topic != scene.topic and profile.shared:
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
    kept = scene.some([other for other in scene.filled(topic) if other is not profile])
    links["kept"] = [scene.about(other) for other in kept]
    subject = scene.about(profile, *(("bare",) if clear else ()), **links)
    rule = "change_keeping" if kept and scene.chance(0.08) else "change"
    if clear and profile.slot.type != "list" and scene.chance(0.4):
        rule = "adjust"
    return Exchange(rule, subject, part.changes, topic=topic, elliptical=bool(profile.rivals))


def retract(scene: Scene) -> Exchange | None:
    if (profile := _revisable(scene)) is None:
        return None
    part = parts.waived(scene, profile)
    if part.changes[profile.name] != DONTCARE:
        return None
    # "That" is what the last turn set, or else the only thing that has been set.
    if (scene.recent or tuple(scene.state)) == (profile.name,) and scene.chance(0.4):
        return Exchange("retract_that", scene.about(profile), part.changes, elliptical=True)
    said = with_others(scene, part, (0, 0, 0, 0, 1))
    return constraints(scene, said, "change_several" if len(said) > 1 or scene.chance(0.6) else "single")


def reject(scene: Scene) -> Exchange | None:
    """Negates a value of a slot that is already filled."""
    if (profile := _revisable(scene)) is None:
        return None
    return constraints(scene, [scene.pick((parts.refused, parts.preferred))(scene, profile)])


def waive_two(scene: Scene) -> Exchange | None:
    """ "I don't mind about the area or the price"."""
    if scene.topic is None:
        return None
    filled = scene.filled(scene.topic)
    pool = filled if len(filled) > 1 and scene.chance(0.6) else scene.book.topics[scene.topic]
    pair = scene.some([p for p in pool if not p.usage.venue and not p.usage.essential], 2)
    if len(pair) < 2:
        return None
    others = [other for other in parts.companions(scene, pair[0], scene.pick((0, 1))) if other not in pair]
    said = [parts.stated(scene, other) for other in others]
    one, other = ([scene.about(profile)] for profile in pair)
    subject = scene.sentence(scene.topic, one=one, other=other, rest=[part.subject for part in said])
    return Exchange("waive_two", subject, parts.changes_of(said) | {p.name: DONTCARE for p in pair})
