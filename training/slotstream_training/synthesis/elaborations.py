"""Ways to build on a finished exchange: a story around it, a late repair, a second request."""

from slotstream.schema import DONTCARE
from slotstream_training.synthesis import asides, initiatives, parts
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.prompts import Exchange
from slotstream_training.synthesis.scene import Scene


def _around(scene: Scene, exchange: Exchange, rule: str, subject: Subject) -> Exchange:
    """The exchange's words become the hole `said` of another rule."""
    holes = {**subject.holes, "said": exchange.subject.say(exchange.rule, scene.rng.random)}
    return exchange._replace(rule=rule, subject=Subject(subject.rules, holes, subject.links))


def with_small_talk(scene: Scene, exchange: Exchange) -> Exchange:
    return _around(scene, exchange, "with_small_talk", scene.sentence(scene.topic))


def with_digression(scene: Scene, exchange: Exchange) -> Exchange:
    """Adds a value that is merely mentioned, often one of a slot that the turn really sets."""
    names = list(exchange.changes)
    profile = scene.book.profiles[scene.pick(names)] if scene.chance(0.7) else asides.any_slot(scene)
    mention = asides.mention(scene, profile, exchange.changes.get(profile.name))
    contrasted = exchange.changes.get(profile.name) not in (None, DONTCARE) and profile.slot.type == "list"
    return _around(scene, exchange, "with_contrast" if contrasted else "with_digression", mention)


def with_late_repair(scene: Scene, exchange: Exchange) -> Exchange:
    """ "To Ely on Monday, sorry, to Norwich": other words may come between the slip and its repair."""
    profile = scene.book.profiles[scene.pick(list(exchange.changes))]
    old = exchange.changes[profile.name]
    if (
        old is None
        or old == DONTCARE
        or profile.slot.type == "boolean"
        or exchange.rule not in initiatives.PLAIN
    ):
        return exchange
    new = scene.draw(profile, *exchange.changes.values())
    links = {
        "old": [scene.value(profile, old, literal=True)],
        "new": [scene.value(profile, new, literal=True)],
    }
    links["free"] = links["new"]
    # Without its cue, the value could repair another slot of the same type.
    alone = not any(rival in exchange.changes or rival in scene.state for rival in profile.rivals)
    subject = scene.about(profile, *(("bare",) if alone else ()), **links)
    repaired = _around(scene, exchange, "with_late_repair", subject)
    return repaired._replace(changes=exchange.changes | {profile.name: new})


def with_other_topic(scene: Scene, exchange: Exchange) -> Exchange:
    topics = [topic for topic in scene.book.topics if topic not in (exchange.topic, scene.topic)]
    if not topics or exchange.rule not in initiatives.PLAIN:
        return exchange
    topic = scene.pick(topics)
    part = parts.stated(scene, scene.some(scene.book.topics[topic])[0])
    said = initiatives.with_others(scene, part, (0, 0, 1))
    both = _around(scene, exchange, "with_other_topic", parts.combine(scene, said))
    return both._replace(changes=exchange.changes | parts.changes_of(said), topic=topic)


def elaborate(scene: Scene, exchange: Exchange) -> Exchange:
    if not exchange.changes or exchange.prompt or exchange.elliptical or scene.chance(0.74):
        return exchange
    ways = (with_digression,) * 4 + (with_small_talk, with_late_repair) * 2 + (with_other_topic,)
    return scene.pick(ways)(scene, exchange)
