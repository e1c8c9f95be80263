"""The bot's side of an exchange. Nothing that it says changes the state until the user accepts it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from slotstream.turn import Act
from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.parts import Changes
from slotstream_training.synthesis.phrasebook import Profile
from slotstream_training.synthesis.scene import Scene


class Prompt(NamedTuple):
    rule: str
    subject: Subject
    # Each act's name is a rule, since bots call the same act by different names.
    acts: Sequence[Act] = ()


class Exchange(NamedTuple):
    rule: str
    subject: Subject
    changes: Changes
    # Given when the user's words make no sense without it; otherwise the bot says something harmless or nothing.
    prompt: Prompt | None = None
    # The topic that the user turns to.
    topic: str | None = None
    requested: tuple[str, ...] = ()
    # Whether the words ("make it 5", "whatever") would be taken for the answer to a question.
    elliptical: bool = False


# Makes up the next exchange, or gives None where the dialogue so far does not allow its kind.
Move = Callable[[Scene], Exchange | None]


def question(scene: Scene, profiles: Sequence[Profile]) -> Prompt:
    first, asked = profiles[0], [scene.about(profile) for profile in profiles]
    subject = scene.sentence(first.usage.topic, all=asked)
    rule = "bot_ask" if len(profiles) == 1 else "bot_ask_several"
    if len(profiles) == 1 and first.slot.type == "list" and not first.free_text and scene.chance(0.25):
        values = dict.fromkeys(scene.draw(first) for _ in range(3))
        if len(values) > 1:
            examples = [scene.value(first, value, literal=True) for value in values]
            rule, subject = (
                "bot_ask_with_examples",
                scene.sentence(first.usage.topic, asked=asked, all=examples),
            )
    return Prompt(rule, subject, [Act("act_request", profile.name) for profile in profiles])


def about_values(scene: Scene, rule: str, act: str, values: Sequence[tuple[Profile, str]]) -> Prompt:
    subjects = [scene.unmistakable(profile, value) for profile, value in values]
    topic = values[0][0].usage.topic
    subject = scene.sentence(topic, all=subjects, first=subjects[:1], rest=subjects[1:])
    return Prompt(rule, subject, [Act(act, profile.name, value) for profile, value in values])


def venue_offer(scene: Scene, topic: str) -> tuple[Prompt, Mapping[str, str]] | None:
    """The bot puts a venue forward and describes it. Also gives what accepting it would set."""
    blank = scene.sentence(topic)
    profiles = scene.book.topics[topic]
    slot = next((profile for profile in profiles if profile.usage.venue), None)
    if not slot and "venue" not in blank.rules.names:
        return None
    name = scene.draw(slot) if slot else blank.say("venue", scene.rng.random).strip()
    traits = [
        (profile, scene.held(profile) or scene.draw(profile))
        for profile in scene.some(profiles, scene.pick((0, 1, 2, 3, 4)))
        if not profile.usage.venue and not profile.usage.booking
    ]
    subject = Subject(blank.rules, {"v": name}, {"all": [scene.value(*t, literal=True) for t in traits]})
    acts = [Act("act_offer", slot.name if slot else blank.say("venue_slot", scene.rng.random), name)]
    acts += [Act("act_inform", profile.name, value) for profile, value in traits]
    accepted = {slot.name: name} if slot and scene.book.domain.accepts_venues else {}
    return Prompt("bot_offer", subject, acts), accepted


def harmless(scene: Scene, exchange: Exchange) -> Prompt:
    """Something for the bot to say that leaves the meaning of the user's words as it is."""
    topic, roll = scene.topic, scene.rng.random()
    filled = [] if topic is None else scene.filled(topic)
    # MultiWOZ takes a question about an offer for accepting it; in a user's own domain it takes a yes.
    passing = scene.book.guessed and topic is not None and not exchange.elliptical
    share = 0.6 if exchange.requested else 0.2 * bool(exchange.changes)
    if passing and scene.chance(share) and (offer := venue_offer(scene, topic or "")):
        return offer[0]
    if filled and roll < 0.35:
        if exchange.elliptical:
            filled = [profile for profile in filled if profile.name in scene.recent] or filled
        values = [(profile, scene.state[profile.name][0]) for profile in scene.some(filled, 3)]
        if exchange.changes and roll < 0.1:
            return about_values(scene, "bot_no_match", "act_no_match", values)
        return about_values(scene, "bot_echo", "act_echo", values)
    if topic is not None and not exchange.elliptical:
        unfilled = [profile for profile in scene.unfilled(topic) if profile.slot.type != "boolean"]
        if unfilled and roll < 0.6:
            return question(scene, scene.some(unfilled))
        if unfilled and roll < 0.68 and (profile := scene.pick(unfilled)).slot.type == "list":
            options = dict.fromkeys(scene.draw(profile) for _ in range(3))
            if len(options) > 1:
                return about_values(scene, "bot_list", "act_select", [(profile, v) for v in options])
        if filled and roll < 0.85 and (offer := venue_offer(scene, topic)) and not offer[1]:
            return offer[0]
    if scene.state:
        return Prompt("bot_idle", scene.sentence(topic), [Act("act_more")])
    return Prompt("bot_greet", scene.sentence(topic), [Act("act_greet")])
