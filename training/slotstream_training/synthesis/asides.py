"""Turns that leave the state alone, although some of them are full of values."""

from slotstream_training.synthesis import parts
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.phrasebook import Profile, spoken
from slotstream_training.synthesis.prompts import Exchange
from slotstream_training.synthesis.scene import Scene


def _slot(scene: Scene) -> Profile:
    topic = scene.topic if scene.topic is not None else scene.pick(list(scene.book.topics))
    return scene.some(scene.book.topics[topic])[0]


def _mention(scene: Scene, profile: Profile, *taken: str | None) -> Subject:
    return scene.value(profile, scene.draw(profile, *taken), literal=True)


def chat(scene: Scene) -> Exchange:
    return Exchange("chat", scene.sentence(scene.topic), {})


def digress(scene: Scene) -> Exchange:
    """A value in a story, an idiom or somebody else's life."""
    return Exchange("digression", _mention(scene, _slot(scene)), {})


def with_digression(scene: Scene, exchange: Exchange) -> Exchange:
    """The same turn with such a value before or after it, often one of a slot that it really sets."""
    names = list(exchange.changes)
    profile = scene.book.profiles[scene.pick(names)] if names and scene.chance(0.6) else _slot(scene)
    said = exchange.subject.say(exchange.rule, scene.rng.random)
    mention = _mention(scene, profile, exchange.changes.get(profile.name))
    subject = Subject(mention.rules, {**mention.holes, "said": said}, {})
    return exchange._replace(rule="with_digression", subject=subject)


def enquire(scene: Scene) -> Exchange | None:
    """ "Is it expensive?" asks about the venue at hand and sets nothing."""
    profile = _slot(scene)
    subject = _mention(scene, profile)
    if not scene.state or "enquiry" not in subject.rules.names:
        return None
    requested = (profile.name,) if profile.name in scene.book.schema.requestable else ()
    return Exchange("enquire", subject, {}, requested=requested)


def request(scene: Scene) -> Exchange | None:
    """Asks for the phone number and the like, sometimes along with a constraint."""
    grammar, requestable = scene.book.grammar, scene.book.schema.requestable
    if not requestable:
        known = scene.state and "detail" in scene.sentence(scene.topic).rules.names
        return Exchange("request_detail", scene.sentence(scene.topic), {}) if known else None
    names = scene.rng.sample(requestable, min(len(requestable), scene.pick((1, 1, 1, 2, 2, 3))))
    wanted = [Subject(grammar.rules((f"request:{n}", "request")), {"v": spoken(n)}, {}) for n in names]
    said = []
    if scene.topic is not None and scene.chance(0.15):
        others = [profile for profile in scene.book.topics[scene.topic] if profile.name not in names]
        said = [parts.stated(scene, profile) for profile in scene.some(others)]
    subject = scene.sentence(scene.topic, all=wanted, rest=[part.subject for part in said])
    rule = "request_with_constraint" if said else "request"
    return Exchange(rule, subject, parts.changes_of(said), requested=tuple(names))


def off_list(scene: Scene) -> Exchange | None:
    """A value that neither the schema nor the session has."""
    profile = _slot(scene)
    if profile.slot.type != "list" or profile.name in scene.state or not (value := scene.invent(profile)):
        return None
    if not scene.book.value_words.isdisjoint(value.split()) or value in scene.added.get(profile.name, ()):
        return None
    scene.unknown.add(value)
    subject = parts.combine(scene, [parts.stated(scene, profile, value)])
    return Exchange("inform" if scene.topic is not None else "open", subject, {}, topic=profile.usage.topic)
