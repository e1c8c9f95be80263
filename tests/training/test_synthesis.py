import re
from dataclasses import replace
from random import Random

import pytest

from slotstream.schema import DONTCARE, Schema, Slot
from slotstream.text.matcher import Matcher
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.synthesis import Synthesiser
from slotstream_training.synthesis.grammar import Reference
from slotstream_training.synthesis.phrasebook import Phrasebook
from slotstream_training.synthesis.scene import GLUE, Scene
from slotstream_training.synthesis.swapping import Swapper

FOODS = ("thai", "greek", "korean", "french", "polish", "cuban", "north african", "modern european")
AREA = Slot(values=("north", "south", "east", "west", "centre"))
PRICE = Slot(values=("cheap", "moderate", "expensive"))
DAY = Slot(values=("monday", "tuesday", "friday", "sunday"))
NUMBER, TIME, BOOLEAN = Slot(type="number"), Slot(type="time"), Slot(type="boolean")
VENUES = {
    "restaurant": ("tin drum", "saffron", "marlowes"),
    "hotel": ("quayside rooms", "larkspur", "the gables"),
    "attraction": ("clock museum", "fernery", "old mint"),
}
PLACES = Slot(values=sum(VENUES.values(), ()))
STATIONS = Slot(values=("ely", "norwich", "leicester", "kings lynn"))

RESTAURANT = Schema(
    slots={"food": Slot(values=FOODS), "area": AREA, "pricerange": PRICE},
    requestable=("phone", "address", "area"),
)
TOWN = Schema(
    slots={f"{topic}-name": Slot(values=names) for topic, names in VENUES.items()}
    | {f"{topic}-area": AREA for topic in VENUES}
    | dict.fromkeys(("restaurant-pricerange", "hotel-pricerange"), PRICE)
    | dict.fromkeys(("restaurant-bookday", "hotel-bookday", "train-day"), DAY)
    | dict.fromkeys(("restaurant-bookpeople", "hotel-bookpeople", "train-bookpeople"), NUMBER)
    | dict.fromkeys(("hotel-stars", "hotel-bookstay"), NUMBER)
    | dict.fromkeys(("hotel-parking", "hotel-internet"), BOOLEAN)
    | dict.fromkeys(("train-leaveat", "train-arriveby", "taxi-leaveat", "taxi-arriveby"), TIME)
    | dict.fromkeys(("train-departure", "train-destination"), STATIONS)
    | dict.fromkeys(("taxi-departure", "taxi-destination"), PLACES)
    | {
        "restaurant-food": Slot(values=FOODS),
        "restaurant-booktime": TIME,
        "hotel-type": Slot(values=("hotel", "guesthouse")),
        "attraction-type": Slot(values=("museum", "park", "architecture")),
    }
)
PIZZA = Schema(
    slots={
        "size": Slot(
            description="pizza size", values=("small", "large"), synonyms={"large": ("family size",)}
        ),
        "topping": Slot(values=("mushroom", "pepperoni", "anchovy", "pineapple")),
        "count": NUMBER,
        "time": TIME,
        "dip": Slot(description="whether the order includes a garlic dip", values=("True", "False")),
    },
    requestable=("price",),
    examples=("bake [two](count) [large](size) ones for [7 pm](time)",),
)
DOMAINS = {
    "restaurant": (RESTAURANT, "restaurant"),
    "multiwoz": (TOWN, "multiwoz"),
    "no phrasebook": (PIZZA, None),
    "many slots, no phrasebook": (TOWN, None),
    "one value": (Schema(slots={"plan": Slot(values=("basic",))}), None),
}


def made_up(schema, phrasebook, count=1500):
    synthesiser, rng = Synthesiser(schema, phrasebook), Random(0)
    return [synthesiser.dialogue(rng) for _ in range(count)]


def changes(dialogue):
    """Each turn with the values that its user set."""
    state = {}
    for turn in dialogue.turns:
        state = state | {slot: (value,) for slot, value in turn.edits.items()}
        yield turn, {slot: values[0] for slot, values in turn.state.items() if state.get(slot) != values}
        state = turn.state


def real_dialogue():
    def turn(system, user, acts=(), **state):
        labels = {slot: (value,) for slot, value in state.items()}
        return LabelledTurn(Turn((Hypothesis(user),), system, acts), labels, requested=())

    check = (Act("confirm", "food", "north african"),)
    turns = (
        turn("", "North African food, please.", food="north african"),
        turn("North African, where?", "In the north.", check, food="north african", area="north"),
        turn("Try the Tin Drum.", "Thanks.", food="north african", area="north"),
    )
    return Dialogue("real", turns)


@pytest.fixture(scope="module", params=DOMAINS)
def domain(request):
    schema, phrasebook = DOMAINS[request.param]
    return schema, phrasebook, made_up(schema, phrasebook)


def test_the_same_seed_gives_the_same_dialogues(domain):
    schema, phrasebook, dialogues = domain
    assert made_up(schema, phrasebook, 100) == dialogues[:100]


def test_labels_are_values_of_the_schema_or_the_session(domain):
    schema, _, dialogues = domain
    for dialogue in dialogues:
        for turn in dialogue.turns:
            assert set(turn.requested) <= set(schema.requestable)
            for name, (value,) in turn.state.items():
                slot = schema.slots[name]
                pattern = {"number": r"\d+", "time": r"([01]\d|2[0-3]):[0-5]\d"}.get(slot.type, "(?!)")
                # A value added for one slot may be taken over by another: a taxi to the new restaurant.
                listed = sum(dialogue.values.values(), (DONTCARE, *slot.choices))
                assert value in listed or re.fullmatch(pattern, value)


def test_no_grammar_notation_reaches_the_text(domain):
    texts = [f"{t.turn.system} {t.turn.user[0].text}" for dialogue in domain[2] for t in dialogue.turns]
    assert [text for text in texts if re.search(rf"[<|\[\]{{}}\\{GLUE}]", text)] == []


@pytest.mark.parametrize("name", ["restaurant", "multiwoz", "no phrasebook"])
def test_the_matcher_finds_nearly_every_value_that_is_set(name):
    """The rest are typos, which this matcher does not mend, and paraphrases such as "just me"."""
    schema, phrasebook = DOMAINS[name]
    matcher, found = Matcher(schema), []
    for dialogue in made_up(schema, phrasebook):
        added, said = matcher.added(dialogue.values), set()
        for turn, values in changes(dialogue):
            acts = (act.value or "" for act in turn.turn.system_acts)
            for text in (turn.turn.system, turn.turn.user[0].text, *acts):
                said |= {mention.value for mention in matcher.match(text, added).mentions}
            # Few values and a short memory would make it too easy to find one by chance.
            open_ended = {s: v for s, v in values.items() if len(schema.slots[s].choices) not in (2, 3, 5)}
            found += [value in said for value in open_ended.values() if value != DONTCARE]
    assert sum(found) / len(found) > 0.88


@pytest.mark.parametrize("slot", ["restaurant-booktime", "taxi-leaveat"])
def test_every_way_of_saying_a_time_reads_back_as_that_time(slot):
    book, matcher = Phrasebook(TOWN, "multiwoz"), Matcher(TOWN)
    scene, profile = Scene(book, Random(0)), book.profiles[slot]
    scene.spelling = 0.5
    first, last = profile.usage.plain_hours
    for _ in range(3000):
        time = scene.draw(profile)
        text = scene.value(profile, time).holes["v"].replace(GLUE, " ")
        readings = {m.value for m in matcher.match(text).mentions if ":" in m.value}
        assert time in readings, text
        if not first <= int(time[:2]) <= last and not re.fullmatch(r"\d+[:.]\d\d", text):
            assert readings == {time}, text


@pytest.mark.parametrize("name", ["restaurant", "multiwoz"])
def test_every_rule_that_a_phrasebook_uses_is_defined(name):
    scopes = Phrasebook(*DOMAINS[name]).grammar.scopes.values()

    def used(phrases):
        for node in (node for phrase in phrases for node in phrase):
            if isinstance(node, Reference):
                yield node.rule
            elif isinstance(node, list):
                yield from used(node)

    defined = {"^", "word", "Word"}.union(*scopes)
    assert {rule for rules in scopes for phrases in rules.values() for rule in used(phrases)} <= defined


def test_phrasing_seldom_repeats():
    texts = [
        turn.turn.user[0].text.lower()
        for dialogue in made_up(RESTAURANT, "restaurant")
        for turn, values in changes(dialogue)
        if values
    ]
    assert len(set(texts)) > 0.9 * len(texts)


def test_examples_are_reused_with_other_values():
    turns = [pair for dialogue in made_up(PIZZA, None) for pair in changes(dialogue)]
    baked = [turn.state for turn, _ in turns if turn.turn.user[0].text.lower().startswith("bake ")]
    assert len({state["count"] for state in baked}) > 5
    assert all({"count", "size", "time"} <= state.keys() for state in baked)


def test_truth_values_are_talked_about_and_never_said():
    turns = [turn for dialogue in made_up(PIZZA, None) for turn in dialogue.turns]
    assert {turn.state.get("dip") for turn in turns} == {None, ("True",), ("False",), (DONTCARE,)}
    assert any("without garlic dip" in turn.turn.user[0].text for turn in turns)
    assert not any(re.search("dip:? (true|false)", turn.turn.user[0].text.lower()) for turn in turns)


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def test_text_values_are_said_as_they_are_labelled_and_never_added():
    slots = {"recipient": Slot(type="text"), "street": Slot(type="text")}
    dialogues = made_up(Schema(slots=slots, examples=("send it to [Mill Lane](street)",)), None, 500)
    streets = set()
    for dialogue in dialogues:
        assert dialogue.values == {}
        for turn, values in changes(dialogue):
            acts = (act.value or "" for act in turn.turn.system_acts)
            text = " ".join((turn.turn.system, turn.turn.user[0].text, *acts))
            # Hurried users leave punctuation out, which scoring ignores.
            assert all(v == DONTCARE or letters(v) in letters(text) for v in values.values())
            streets.add(values.get("street"))
    assert "Mill Lane" in streets
    assert len(streets) > 100


def test_splicing_keeps_the_real_turns_in_order_with_their_labels():
    synthesiser, real, lengths = Synthesiser(RESTAURANT, "restaurant"), real_dialogue(), set()
    for seed in range(300):
        spliced = synthesiser.splice(real, Random(seed))
        kept = [turn for turn in spliced.turns if any(turn.turn is own.turn for own in real.turns)]
        assert kept
        edited = {slot for turn in spliced.turns for slot in turn.edits}
        for turn, own in zip(kept, real.turns, strict=False):
            assert turn.turn is own.turn
            assert own.state.items() <= turn.state.items()
            assert turn.state.keys() - own.state.keys() <= edited
        # Whatever is put in between real turns changes nothing.
        between = replace(spliced, turns=spliced.turns[: spliced.turns.index(kept[-1])])
        assert not any(values for turn, values in changes(between) if turn not in kept)
        lengths.add(len(spliced.turns))
    assert len(lengths) > 3


def test_swapping_changes_text_acts_and_labels_alike():
    swapper, foods = Swapper(RESTAURANT), set()
    for seed in range(50):
        first, second, third = swapper.swap(real_dialogue(), Random(seed)).turns
        (food,) = first.state["food"]
        foods.add(food)
        assert first.turn.user[0].text.lower() == f"{food} food, please."
        assert second.turn.system.lower() == f"{food}, where?"
        assert second.turn.system_acts == (Act("confirm", "food", food),)
        assert second.turn.user[0].text == "In the north."
        assert third.state == {"food": (food,), "area": ("north",)}
    assert len(foods) > 4


def test_a_value_that_was_not_spelt_out_is_not_swapped():
    unheard = LabelledTurn(Turn((Hypothesis("tie food"),)), {"food": ("thai",)})
    dialogue, swapper = Dialogue("real", (unheard,)), Swapper(RESTAURANT)
    assert all(swapper.swap(dialogue, Random(seed)) == dialogue for seed in range(20))


@pytest.mark.parametrize(
    ("update", "phrasebook", "message"),
    [
        ({"language": "xx"}, None, "'xx': it has no grammar"),
        ({}, "pizzeria", "no phrasebook 'pizzeria'"),
        ({"examples": ("a [big](sise) one",)}, None, "'sise', which is not a slot"),
    ],
)
def test_what_cannot_be_synthesised_is_named(update, phrasebook, message):
    with pytest.raises(ValueError, match=message):
        Synthesiser(PIZZA.model_copy(update=update), phrasebook)


def test_a_restating_bot_says_back_only_what_it_has_heard_and_changes_no_label():
    restater, real, restated = Synthesiser(RESTAURANT, "restaurant").restater, real_dialogue(), set()
    for seed in range(30):
        first, second, _ = turns = restater.restate(real, Random(seed)).turns
        assert [(t.state, t.turn.user) for t in turns] == [(t.state, t.turn.user) for t in real.turns]
        assert first == real.turns[0]
        assert second.turn.system.endswith(real.turns[1].turn.system)
        restated |= {act.value for act in second.turn.system_acts if act.act == "impl-conf"}
    # It is a naive bot, which also hears the area in "north african".
    assert restated == {"north african", "north"}
