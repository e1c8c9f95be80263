"""The things that a user can say about one slot. Any of them combine into a sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from slotstream.schema import DONTCARE
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.scene import Scene

Changes = dict[str, str | None]


class Part(NamedTuple):
    profile: Profile
    subject: Subject
    changes: Changes
    # Whether it is a plain enough value to go before the noun, or be the noun: "a cheap guesthouse".
    attributive: bool = False


def stated(scene: Scene, profile: Profile, value: str | None = None) -> Part:
    value = value or scene.draw(profile)
    return Part(profile, scene.value(profile, value), {profile.name: value}, attributive=True)


def _contrast(scene: Scene, profile: Profile, scope: str, old: str) -> Part:
    new = scene.draw(profile, old)
    if profile.slot.type == "boolean" or new == old:
        return stated(scene, profile, new)
    before = scene.value(profile, old, literal=True)
    after = scene.value(profile, new, literal=True) if scope == "slip" else scene.unmistakable(profile, new)
    if scene.chance(0.07) and (third := scene.draw(profile, old, new)) not in (old, new):
        second = [scene.value(profile, third, literal=True)]
        if scope == "slip":
            before = scene.about(profile, scope, old=[before], new=second)
        elif profile.slot.type == "list":
            before = scene.about(profile, "two_values", one=[before], other=second)
    subject = scene.about(profile, scope, old=[before], new=[after])
    return Part(profile, subject, {profile.name: new}, scope == "slip" and "head" not in after.rules.names)


def slipped(scene: Scene, profile: Profile) -> Part:
    """Self-repair: "Chinese, sorry, Japanese"."""
    return _contrast(scene, profile, "slip", scene.draw(profile))


def preferred(scene: Scene, profile: Profile) -> Part:
    """One value as against another, which is the slot's own if it has one: "Thai, not Greek"."""
    return _contrast(scene, profile, "rather", scene.held(profile) or scene.draw(profile))


def refused(scene: Scene, profile: Profile) -> Part:
    """A negated value, which is never set and unsets the slot if it was the slot's own."""
    if profile.slot.type != "list":
        return preferred(scene, profile)
    held = scene.held(profile)
    value = held if held and scene.chance(0.5) else scene.draw(profile)
    old = scene.value(profile, value, literal=True)
    if scene.chance(0.15):
        second = scene.value(profile, scene.draw(profile, value), literal=True)
        old = scene.about(profile, "two_values", one=[old], other=[second])
    subject = scene.about(profile, "refuse", old=[old])
    return Part(profile, subject, {profile.name: None} if value == held else {})


def waived(scene: Scene, profile: Profile) -> Part:
    """No preference, or a constraint taken back."""
    if profile.usage.venue or profile.usage.essential:
        return stated(scene, profile)
    if held := scene.held(profile):
        subject = scene.about(
            profile,
            f"retract_{profile.slot.type}",
            "retract",
            "waive",
            old=[scene.value(profile, held, literal=True)],
        )
    else:
        subject = scene.about(profile, "waive")
    return Part(profile, subject, {profile.name: DONTCARE})


def sources(scene: Scene, profile: Profile) -> list[Profile]:
    """The filled slots whose value `profile` can take over by reference."""
    taken = {scene.held(scene.book.profiles[name]) for name in (profile.name, *profile.rivals)}
    shares = "same" in scene.about(profile).rules.names
    return [
        other
        for other in scene.filled(None)
        if other.name in profile.usage.copies
        or (shares and other.kind == profile.kind and other.usage.topic != profile.usage.topic)
        if profile.slot.type != "list" or scene.held(other) not in taken
    ]


def copied(scene: Scene, profile: Profile, source: Profile) -> Part:
    """Coreference. The source may go unnamed ("the same day") when every candidate agrees."""
    agreed = len({scene.held(other) for other in sources(scene, profile)}) == 1
    unnamed = agreed and scene.chance(0.6)
    scopes = ("copy", f"{profile.kind}:unnamed", "unnamed") if unnamed else ("copy",)
    subject = scene.about(profile, *scopes, source=[scene.about(source)])
    return Part(profile, subject, {profile.name: scene.held(source)})


def varied(scene: Scene, profile: Profile) -> Part:
    """Mostly a plain value, to go beside the part that a turn is really about."""
    return scene.pick((stated,) * 16 + (waived, waived, slipped, preferred, refused))(scene, profile)


def companions(scene: Scene, profile: Profile, count: int) -> list[Profile]:
    """Up to `count` unfilled slots that go well in one sentence with `profile`."""
    if not count:
        return []
    usage = profile.usage
    others = [other for other in scene.unfilled(usage.topic) if other is not profile]
    if usage.venue or (usage.booking and scene.chance(0.8)):
        return scene.some([other for other in others if other.usage.booking], count)
    return scene.some([other for other in others if not other.usage.venue], count)


def combine(scene: Scene, parts: Sequence[Part]) -> Subject:
    """The sentence about `parts`, with the links that the grammar's sentence rules use."""
    topic = parts[0].profile.usage.topic
    head: list[Subject] = []
    front: list[Subject] = []
    back: list[Subject] = []
    for part in parts:
        rules = scene.about(part.profile).rules.names if part.attributive else frozenset()
        if "head" in rules and not head:
            head.append(part.subject)
        else:
            (front if "pre" in rules and scene.chance(0.7) else back).append(part.subject)
    subjects = [part.subject for part in parts]
    noun = head or [scene.sentence(topic)]
    links = {"all": subjects, "first": subjects[:1], "rest": subjects[1:], "front": front, "back": back}
    scopes = (f"topic:{topic}", "headed") if head else (f"topic:{topic}",)
    return Subject(scene.book.grammar.rules(scopes), {}, links | {"noun": noun})


def changes_of(parts: Sequence[Part]) -> Changes:
    return {slot: value for part in parts for slot, value in part.changes.items()}
