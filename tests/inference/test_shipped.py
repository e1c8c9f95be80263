"""What every shipped model must do, whatever it scores."""

import random
from pathlib import Path

import pytest

from slotstream.bundle import SHIPPED, find_bundles, open_bundle
from slotstream.inference.engine import Engine
from slotstream.inference.memory import Memory
from slotstream.turn import Hypothesis, Turn

# Each model's slots for food and area.
SLOTS = {
    "restaurant": ("food", "area"),
    "dstc2": ("food", "area"),
    "multiwoz": ("restaurant-food", "restaurant-area"),
}
IDLE = ["ok", "", "thanks", "hello"]


@pytest.fixture(scope="module", params=SLOTS)
def engine(request):
    return Engine(open_bundle(request.param), "cpu")


def after(engine, memory, *texts, values=None):
    for text in texts:
        [memory] = engine.step([(memory, engine.prepare(Turn((Hypothesis(text),)), values or {}))])
    return memory


def test_they_have_cards_and_fit_their_budget():
    assert find_bundles().keys() == SLOTS.keys()
    assert all("Licence" in (folder / "README.md").read_text() for folder in find_bundles().values())
    assert sum(path.stat().st_size for path in Path(SHIPPED).rglob("*")) < 35e6


def test_idle_turns_leave_the_belief_exactly_as_it_is(engine):
    food, area = SLOTS[engine.bundle.name]
    memory = after(engine, Memory(), "i want a thai restaurant in the north")
    assert memory.state() == {food: "thai", area: "north"}
    assert after(engine, memory, *IDLE * 100).belief == memory.belief


@pytest.mark.parametrize("seed", range(5))
def test_saying_the_same_again_and_again_changes_nothing(engine, seed):
    food, area = SLOTS[engine.bundle.name]
    memory = after(engine, Memory(), "i want a thai restaurant in the north")
    for text in random.Random(seed).choices(["i want thai food", "in the north"], k=60):
        memory = after(engine, memory, text)
        assert memory.state() == {food: "thai", area: "north"}


def test_what_the_backend_clears_or_sets_holds_until_the_user_changes_it(engine):
    food, area = SLOTS[engine.bundle.name]
    memory = after(engine, Memory(), "i want a thai restaurant in the north")
    memory = after(engine, engine.edit(memory, {food: None, area: "west"}), *["hello"] * 3, *IDLE * 5)
    assert memory.state() == {area: "west"}
    assert after(engine, memory, "a restaurant in the south please").state() == {area: "south"}


@pytest.mark.parametrize(
    ("said", "meant"), [("itallian", "italian"), ("indonesian", "indonesian"), ("uyghur", "Uyghur")]
)
def test_typos_lookalikes_and_added_values(engine, said, meant):
    food, _ = SLOTS[engine.bundle.name]
    memory = after(engine, Memory(), f"i am looking for {said} food", values={food: ["Uyghur"]})
    assert memory.state() == {food: meant}
    assert memory.sources == {food: said}


def test_a_value_off_the_list_is_not_guessed_at(engine):
    assert after(engine, Memory(), "i am looking for uyghur food").state() == {}
