"""Properties that hold for any weights. Random ones move every slot, and so try the most."""

import random

import msgspec
import pytest

from slotstream.bundle import open_bundle
from slotstream.errors import DeviceError, InvalidInput, TooLarge, UnknownSlot, UnknownValue
from slotstream.inference.engine import MAX_HYPOTHESES, MAX_WORDS, Engine
from slotstream.inference.features import shares
from slotstream.inference.memory import Memory
from slotstream.inference.runtime import Runtime
from slotstream.turn import Hypothesis, Turn
from tests.bundles import TRAVEL, assert_alike, random_text, random_turn, untrained_bundle


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return open_bundle(untrained_bundle(tmp_path_factory.mktemp("models") / "travel", TRAVEL, restless=True))


@pytest.fixture(scope="module")
def engine(bundle):
    return Engine(bundle, "cpu")


def said(text, system=""):
    return Turn((Hypothesis(text),), system)


def step(engine, memory, turn):
    return engine.step([(memory, engine.prepare(turn))])[0]


def test_a_turn_does_not_depend_on_its_neighbours(engine):
    rng = random.Random(0)
    turns = [random_turn(rng) for _ in range(150)] + [said(random_text(rng, 400)), Turn(())]
    batch = [(step(engine, Memory(), random_turn(rng)), engine.prepare(turn)) for turn in turns]
    for together, item in zip(engine.step(batch), batch, strict=True):
        assert_alike(together, engine.step([item])[0])


def test_revised_partials_equal_the_whole_turn(engine):
    rng = random.Random(1)
    for _ in range(15):
        memory, system, draft, words = (
            step(engine, Memory(), random_turn(rng)),
            random_text(rng),
            engine.draft(),
            [],
        )
        for _ in range(12):
            words = words[: max(0, len(words) - rng.choice([0, 0, 1, 4]))] + random_text(rng, 3).split()
            turn = said(" ".join(words), system)
            assert_alike(draft.update(memory, engine.prepare(turn)), step(engine, memory, turn))


def test_a_partial_encodes_only_what_follows_the_common_prefix(engine, monkeypatch):
    draft, encode, lengths = engine.draft(), Runtime.encode, []
    for text in "i", "i want", "i want two":
        draft.update(Memory(), engine.prepare(said(text, "hello")))
    monkeypatch.setattr(
        Runtime, "encode", lambda self, rows, carry: lengths.append(len(rows)) or encode(self, rows, carry)
    )
    for text in "i want two seats", "I want 2 seats.", "i want two tickets please":
        draft.update(Memory(), engine.prepare(said(text, "hello")))
    assert lengths == [1, 2]


def test_track_equals_turn_by_turn(engine):
    rng = random.Random(2)
    dialogues = [[random_turn(rng) for _ in range(rng.randint(0, 3))] for _ in range(70)]
    for turns, memories in zip(dialogues, engine.track(dialogues), strict=True):
        for turn, before, after in zip(turns, [Memory(), *memories], memories, strict=False):
            assert_alike(after, step(engine, before, turn))
        assert len(memories) == len(turns)


def test_a_step_leaves_its_input_alone(engine):
    memory = step(engine, Memory(), said("from leeds to york"))
    before = msgspec.msgpack.encode(memory)
    step(engine, engine.edit(memory, {"from": None}), said("no, hull at five"))
    step(engine, memory, said("no, hull at five"))
    assert msgspec.msgpack.encode(memory) == before


def test_another_models_memory_keeps_its_values(tmp_path, engine):
    old = Memory("other", b"123", {"from": {"york": 1.0}, "gone": {"x": 1.0}}, heard=({"gone": "y"}, {}))
    calm = Engine(open_bundle(untrained_bundle(tmp_path / "calm", TRAVEL, width=24)), "cpu")
    memory = step(calm, old, said("hello"))
    assert memory.state() == {"from": "york", "gone": "x"}
    assert calm.edit(memory, {"gone": None}).state() == {"from": "york"}


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    [
        ("from", " YORK", "york"),
        ("from", "st ives", "St Ives"),
        ("from", "DontCare", "dontcare"),
        ("seats", "12", "12"),
        ("leave", "5:30", "05:30"),
        ("leave", "5:30 pm", "17:30"),
        ("bike", "Yes", "yes"),
    ],
)
def test_a_set_value_takes_the_slots_spelling(engine, slot, text, value):
    assert engine.edit(Memory(), {slot: text}, {"from": ["St Ives"]}).belief == {slot: {value: 1.0}}


@pytest.mark.parametrize(
    ("slot", "text"),
    [
        ("from", "yorkk"),
        ("from", ""),
        ("seats", "-2"),
        ("seats", "2 or 3"),
        ("leave", "7"),
        ("bike", "perhaps"),
    ],
)
def test_a_value_that_the_slot_cannot_take_is_refused(engine, slot, text):
    with pytest.raises(UnknownValue, match=slot):
        engine.edit(Memory(), {slot: text})


def test_unknown_slots_and_unusable_values_are_named(engine):
    with pytest.raises(UnknownSlot, match="colour"):
        engine.edit(Memory(), {"colour": None})
    for values in {"from": ["?!"]}, {"from": ["dontcare"]}, {"seats": ["many"]}:
        with pytest.raises(InvalidInput, match=next(iter(values))):
            engine.check_values(values)


def test_an_operator_adds_values_and_synonyms(bundle):
    engine = Engine(bundle, "cpu", {"from": {"Bath": ["aquae sulis"], "YORK": ["jorvik"]}})
    assert engine.schema.slots["from"].values == (*TRAVEL.slots["from"].values, "Bath")
    assert [engine.edit(Memory(), {"from": v}).state()["from"] for v in ("aquae sulis", "jorvik")] == [
        "Bath",
        "york",
    ]


@pytest.mark.parametrize(
    "turn",
    [
        said("a " * (MAX_WORDS + 1)),
        said("", system="a" * 20_001),
        Turn((Hypothesis("a"),) * (MAX_HYPOTHESES + 1)),
        Turn((Hypothesis("a " * MAX_WORDS),) * 5),
    ],
)
def test_input_over_a_limit_is_refused(engine, turn):
    with pytest.raises(TooLarge):
        engine.prepare(turn)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([60, 30, 10], [0.6, 0.3, 0.1]),
        ([None, None, None], [4 / 7, 2 / 7, 1 / 7]),
        ([0, 0], [2 / 3, 1 / 3]),
        ([0.9, 0, 0], [6 / 7, 2 / 21, 1 / 21]),
        ([0.0, -0.6931], [2 / 3, 1 / 3]),
        ([-1000, -5000], [1, 0]),
        ([1e308, 1e308], [0.5, 0.5]),
    ],
)
def test_any_confidences_become_shares(scores, expected):
    assert shares([Hypothesis("", score) for score in scores]) == pytest.approx(expected, abs=1e-3)


def test_repeated_hypotheses_count_as_one(engine):
    repeated = Turn((Hypothesis("york", 0.4), Hypothesis("hull", 0.3), Hypothesis("Hull.", 0.3)))
    merged = Turn((Hypothesis("hull", 0.6), Hypothesis("york", 0.4)))
    assert_alike(step(engine, Memory(), repeated), step(engine, Memory(), merged))


def test_the_energy_loop_can_be_left_out(bundle, engine):
    turn = said("from leeds to york")
    assert (
        step(Engine(bundle, "cpu", energy=False), Memory(), turn).belief
        != step(engine, Memory(), turn).belief
    )


def test_cuda_runs_or_stops_with_the_cause_that_auto_gives(bundle):
    automatic = Engine(bundle, "auto")
    if automatic.device == "cuda":
        assert Engine(bundle, "cuda").device == "cuda"
        return
    with pytest.raises(DeviceError) as refusal:
        Engine(bundle, "cuda")
    assert str(refusal.value) == f"cannot run on cuda: {automatic.device_reason}"
