"""Turns whose meaning depends on what the bot has just said."""

from slotstream.schema import DONTCARE
from slotstream_training.synthesis import parts, prompts
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.parts import Changes, Part
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.prompts import Exchange, Move, Prompt
from slotstream_training.synthesis.scene import Scene


def _slots(scene: Scene, count: int, *, refill: float = 0.15) -> list[Profile]:
    """Slots of the current topic, which the bot can speak of without naming the topic."""
    if scene.topic is None:
        return []
    pool = scene.book.topics[scene.topic] if scene.chance(refill) else scene.unfilled(scene.topic)
    return scene.some([profile for profile in pool if not profile.usage.venue], count)


def _extra(scene: Scene, asked: list[Profile], probability: float) -> list[Part]:
    others = parts.companions(scene, asked[0], 1) if scene.chance(probability) else []
    return [parts.varied(scene, other) for other in others if other not in asked]


def answer(scene: Scene) -> Exchange | None:
    """The bot asks for a slot, and the value alone is enough."""
    if not (asked := _slots(scene, 1)):
        return None
    make = scene.pick((parts.stated,) * 8 + (parts.slipped, parts.preferred))
    said = [make(scene, asked[0]), *_extra(scene, asked, 0.25)]
    return Exchange(
        "reply", parts.combine(scene, said), parts.changes_of(said), prompts.question(scene, asked)
    )


def shrug(scene: Scene) -> Exchange | None:
    """ "I don't mind", about whatever the bot asked."""
    asked = [p for p in _slots(scene, scene.pick((1, 1, 1, 1, 2))) if not p.usage.essential]
    if not asked:
        return None
    prompt = prompts.question(scene, asked)
    if len(asked) == 1 and asked[0].slot.type == "list" and scene.chance(0.15):
        prompt = _options(scene, asked[0])[0]
    elif scene.chance(0.15) and all(profile.slot.type != "boolean" for profile in asked):
        subject, prompt = scene.about(asked[0]), prompt._replace(rule="bot_ask_if_any")
        return Exchange("no_preference", subject, {p.name: DONTCARE for p in asked}, prompt)
    said = _extra(scene, asked, 0.3)
    subject = scene.about(asked[0], rest=[part.subject for part in said])
    changes = parts.changes_of(said) | {profile.name: DONTCARE for profile in asked}
    return Exchange(
        "shrug_and" if said else "shrug_reply" if len(asked) == 1 else "shrug_all", subject, changes, prompt
    )


def evade(scene: Scene) -> Exchange | None:
    """A yes to an open question picks none of the examples that came with it."""
    if not (asked := [profile for profile in _slots(scene, 1) if profile.slot.type == "list"]):
        return None
    rule = scene.pick(("yes", "undecided"))
    return Exchange(rule, scene.sentence(scene.topic), {}, prompts.question(scene, asked))


def _options(scene: Scene, profile: Profile) -> tuple[Prompt, list[str]]:
    first = scene.draw(profile)
    values = [first, scene.draw(profile, first)]
    return prompts.about_values(scene, "bot_choice", "act_select", [(profile, v) for v in values]), values


def choose(scene: Scene) -> Exchange | None:
    if scene.topic is None:
        return None
    profile = min(scene.some(scene.book.topics[scene.topic], 2), key=lambda p: not p.usage.venue)
    if profile.slot.type == "boolean" or (profile.usage.venue and not scene.book.domain.accepts_venues):
        return None
    prompt, values = _options(scene, profile)
    rule, value = scene.pick((("pick_first", 0), ("pick_second", 1), ("pick_named", 0), ("pick_named", 1)))
    if scene.chance(0.1):
        return Exchange("pick_neither", scene.about(profile), {}, prompt)
    subject = scene.value(profile, values[value], literal=True)
    return Exchange(rule, subject, {profile.name: values[value]}, prompt)


def _yes(scene: Scene, rule: str, asked: list[Profile], accepted: Changes, prompt: Prompt) -> Exchange:
    said = _extra(scene, asked, 0.3)
    subject = scene.sentence(scene.topic, rest=[part.subject for part in said])
    return Exchange(rule, subject, accepted | parts.changes_of(said), prompt)


def confirm(scene: Scene) -> Exchange | None:
    """The bot proposes values, or checks what it heard, and the user says yes or no."""
    if not (asked := _slots(scene, scene.pick((1, 1, 1, 1, 2, 3)), refill=0.5)):
        return None
    first = asked[0]
    if first.slot.type == "boolean":
        return _yes_or_no(scene, first)
    asked = [p for p in asked if p.slot.type != "boolean" and p.usage.booking == first.usage.booking]
    checking = scene.chance(0.4)
    values = [(p, (scene.held(p) if checking else None) or scene.draw(p)) for p in asked]
    if checking:
        prompt = prompts.about_values(scene, "bot_check", "act_confirm", values)
    else:
        rule = "bot_propose_booking" if first.usage.booking and scene.chance(0.6) else "bot_propose"
        prompt = prompts.about_values(scene, rule, "act_propose", values)
    proposed: Changes = {profile.name: value for profile, value in values}
    roll = scene.rng.random()
    if roll < 0.45:
        return _yes(scene, "yes_to_check" if checking else "yes_to_proposal", asked, proposed, prompt)
    if roll < 0.5:
        return Exchange("undecided", scene.sentence(scene.topic), {}, prompt)
    if len(asked) > 1:
        if roll < 0.75 and not checking:
            return Exchange("no_to_proposal", scene.sentence(scene.topic, rest=[]), {}, prompt)
        profile, value = scene.pick(values)
        part = parts.stated(scene, profile, scene.draw(profile, value))
        return Exchange("yes_but", part.subject, proposed | part.changes, prompt)
    value = values[0][1]
    if roll < 0.75:
        said = _extra(scene, asked, 0.15)
        cleared: Changes = {first.name: None} if value == scene.held(first) else {}
        subject = scene.sentence(scene.topic, rest=[part.subject for part in said])
        rule = "no_to_check" if checking else "no_to_proposal"
        return Exchange(rule, subject, cleared | parts.changes_of(said), prompt)
    part = parts.stated(scene, first, scene.draw(first, value))
    subject = scene.about(first, old=[scene.value(first, value, literal=True)], new=[part.subject])
    return Exchange("no_check_but" if checking else "no_proposal_but", subject, part.changes, prompt)


def _yes_or_no(scene: Scene, profile: Profile) -> Exchange:
    value = scene.pick(profile.slot.choices)
    prompt = prompts.question(scene, [profile])
    if scene.chance(0.4):
        prompt = prompt._replace(
            acts=[prompt.acts[0]._replace(act="act_confirm", value=profile.slot.choices[0])]
        )
    said = [parts.stated(scene, profile, value), *_extra(scene, [profile], 0.2)]
    return Exchange("reply", parts.combine(scene, said), parts.changes_of(said), prompt)


def consider_venue(scene: Scene) -> Exchange | None:
    """Taking an offered venue sets at most its name, never what the bot said about it."""
    if scene.topic is None or not (offer := prompts.venue_offer(scene, scene.topic)):
        return None
    prompt, accepted = offer
    if scene.chance(0.3):
        return Exchange("no_to_venue", scene.sentence(scene.topic), {}, prompt)
    details = [profile for profile in scene.unfilled(scene.topic) if profile.usage.booking]
    said = [parts.stated(scene, profile) for profile in scene.some(details, scene.pick((0, 1, 2, 3)))]
    subject = scene.sentence(scene.topic, all=[part.subject for part in said])
    return Exchange(
        "book_venue" if said else "yes_to_venue", subject, {**accepted, **parts.changes_of(said)}, prompt
    )


def on_new_topic(reply: Move) -> Move:
    """The same reply where it is the bot that brings the topic up."""

    def move(scene: Scene) -> Exchange | None:
        current, topic = scene.topic, scene.pick(list(scene.book.topics))
        if topic == current:
            return None
        scene.topic = topic
        exchange = reply(scene)
        scene.topic = current
        if exchange is None or (prompt := exchange.prompt) is None:
            return None
        profiles = [scene.book.profiles[act.slot] for act in prompt.acts if act.slot in scene.book.profiles]
        if any(profile.shared for profile in profiles) or scene.chance(0.5):
            said = {"said": prompt.subject.say(prompt.rule, scene.rng.random)}
            prompt = Prompt("bot_on_topic", Subject(scene.sentence(topic).rules, said, {}), prompt.acts)
        return exchange._replace(prompt=prompt, topic=topic)

    return move
