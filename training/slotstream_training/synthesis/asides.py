"""Turns that leave the state alone, although some of them are full of values."""

from slotstream.turn import Act
from slotstream_training.synthesis import parts
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.phrasebook import Profile, spoken
from slotstream_training.synthesis.prompts import Exchange, Prompt
from slotstream_training.synthesis.scene import Scene


def any_slot(scene: Scene) -> Profile:
    topic = scene.topic if scene.topic is not None else scene.pick(list(scene.book.topics))
    return scene.some(scene.book.topics[topic])[0]


def mention(scene: Scene, profile: Profile, *taken: str | None) -> Subject:
    return scene.value(profile, scene.draw(profile, *taken), literal=True)


def chat(scene: Scene) -> Exchange:
    return Exchange("chat", scene.sentence(scene.topic), {})


def answer_idly(scene: Scene) -> Exchange:
    """A yes or a no to a question that is about no slot, such as "anything else?", or to none at all."""
    subject = scene.sentence(scene.topic)
    prompt = Prompt("bot_idle_question", subject, [Act("act_more")]) if scene.chance(0.75) else None
    return Exchange("idle_answer", subject, {}, prompt, elliptical=True)


def digress(scene: Scene) -> Exchange:
    """A value in a story, an idiom or somebody else's life."""
    return Exchange("digression", mention(scene, any_slot(scene)), {})


def enquire(scene: Scene) -> Exchange | None:
    """ "Is it expensive?" asks about the venue at hand and sets nothing."""
    profile = any_slot(scene)
    subject = mention(scene, profile)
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
    profile = any_slot(scene)
    if profile.slot.type != "list" or profile.free_text or profile.name in scene.state:
        return None
    if not (value := scene.invent(profile)):
        return None
    if not scene.book.value_words.isdisjoint(value.split()) or value in scene.added.get(profile.name, ()):
        return None
    scene.unknown.add(value)
    subject = parts.combine(scene, [parts.stated(scene, profile, value)])
    return Exchange("inform" if scene.topic is not None else "open", subject, {}, topic=profile.usage.topic)
