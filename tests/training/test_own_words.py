"""What training makes of a few real dialogues: synonyms learned from them, and their text values renamed."""

from random import Random

import pytest

from slotstream.schema import Schema
from slotstream.turn import Hypothesis, Turn
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.mixture import with_seen_values
from slotstream_training.synonyms import with_learned_synonyms
from slotstream_training.synthesis import Synthesiser
from slotstream_training.synthesis.renaming import Renamer

SHOP = Schema.model_validate(
    {
        "slots": {
            "size": {"values": ["small", "large"]},
            "type": {"values": ["bicycle", "scooter"]},
            "city": {"type": "text"},
            "pickup_date": {"type": "text"},
        }
    }
)


def dialogue(*turns):
    return Dialogue(
        "d",
        tuple(
            LabelledTurn(Turn((Hypothesis(user),), system), {slot: (value,) for slot, value in state.items()})
            for system, user, state in turns
        ),
    )


def test_synonyms_are_the_words_that_go_with_a_value_and_with_nothing_else():
    dialogues = [
        *[dialogue(("", f"{lead} a huge one please", {"size": "large"})) for lead in ("get", "want", "need")],
        *[dialogue(("", "want a small one please", {"size": "small"}))] * 4,
        dialogue(("", "some bicycling", {"type": "bicycle"})),
        # Too rare, and explained by the bot's words.
        dialogue(("", "tiny", {"size": "small"})),
        *[dialogue(("A scooter?", "splendid", {"type": "scooter"}))] * 5,
    ]
    slots = with_learned_synonyms(SHOP, dialogues).slots
    assert slots["size"].synonyms == {"large": ("huge",)}
    assert slots["type"].synonyms == {"bicycle": ("bicycling",)}


@pytest.fixture(scope="module")
def synthesiser():
    return Synthesiser(SHOP)


def test_renamed_labels_still_stand_in_the_words_and_other_slots_are_left_alone(synthesiser):
    state = {"city": "Port Ellen", "size": "large"}
    real = dialogue(
        ("How about Glen Garry or Port Ellen?", "a Large one in port ellen", state),
        ("When?", "on the 3rd", state | {"pickup_date": "the 3rd"}),
    )
    renamer, cities, offers = Renamer(SHOP, synthesiser), set(), set()
    for seed in range(40):
        first, second = renamer.rename(real, Random(seed)).turns
        [city], [day] = second.state["city"], second.state["pickup_date"]
        assert first.state == {"city": (city,), "size": ("large",)}
        assert (first.turn.user[0].text, second.turn.user[0].text) == (f"a Large one in {city}", f"on {day}")
        cities.add(city)
        offers.add(first.turn.system.removesuffix(f" or {city}?"))
    assert len(cities) > 25 and len(offers) > 25


def test_a_text_slot_whose_values_recur_is_mostly_drawn_from_them():
    def known_share(cities):
        seen = with_seen_values(SHOP, [dialogue(("", city, {"city": city})) for city in cities])
        synthesiser, rng = Synthesiser(seen), Random(0)
        return sum(synthesiser.any_text("city", rng) in cities for _ in range(300)) / 300

    assert known_share(["Ely", "York"] * 10) > 0.65
    assert known_share([f"Town{number}" for number in range(20)]) < 0.3


def test_a_made_up_request_never_names_a_kind_of_thing_by_accident():
    schema = Schema.model_validate(
        {"slots": {"food": {"values": ["thai", "greek"]}, "type": {"values": ["restaurant", "pub"]}}}
    )
    synthesiser, rng = Synthesiser(schema), Random(0)
    firsts = [synthesiser.dialogue(rng).turns[0] for _ in range(1500)]
    typed = [
        "type" in first.state
        for first in firsts
        if first.state.get("food") == ("thai",) and "thai restaurant" in first.turn.user[0].text.lower()
    ]
    assert len(typed) > 3 and all(typed)


NAMES = (
    "type kind name hotel_name area near food price_range day date return_date departure_date check_in time"
    " departure_time arrival_time origin destination from to city artist author genre style people stars x"
)
FORMS = [
    {"type": "text"},
    {"type": "text", "values": ["C++ (v2)", "a\\b"]},
    {"values": ["only"]},
    {"values": ["the thing", "the other thing", "option", "one"]},
    {"values": ["True", "False"], "description": "whether it has a lift"},
    *({"type": kind} for kind in ("number", "time", "date", "boolean")),
]


@pytest.mark.parametrize("seed", range(12))
def test_dialogues_can_be_made_up_for_any_mix_of_guessed_names_and_types(seed):
    rng = Random(seed)
    slots = {name: rng.choice(FORMS) for name in rng.sample(NAMES.split(), rng.choice((1, 2, 6, 12)))}
    schema = Schema.model_validate({"slots": slots, "requestable": ["phone"] * (seed % 2)})
    synthesiser = Synthesiser(schema)
    renamer, filled = Renamer(schema, synthesiser), set()
    for _ in range(150):
        for turn in renamer.rename(synthesiser.dialogue(rng), rng).turns:
            assert all(value.strip() for values in turn.state.values() for value in values)
            filled.update(turn.state)
    assert filled == slots.keys()
