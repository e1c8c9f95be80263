from slotstream.schema import Schema, Slot
from slotstream_training.advice import advise
from slotstream_training.evaluation.report import Calibration, Error, Report, SlotScore

SCHEMA = Schema(
    slots={
        "size": Slot(values=("small", "large"), names=("size",)),
        "address": Slot(type="text", questions=("Where to?",)),
        "count": Slot(type="number"),
        "time": Slot(type="time"),
    },
    examples=("a [large](size) one",),
)
SLOTS = {
    "size": SlotScore(0.9, 0.8, 10),
    "address": SlotScore(0.9, 0.5, 20),
    "count": SlotScore(1, 1, 30),
    "time": SlotScore(1, None, 0),
}
WORST = [Error("d", 1, "size", ("large",), None, 0.9, 1, "", "a huge one")]
REPORT = Report(10, 50, 40, 0.8, 0.2, 0.7, SLOTS, {}, Calibration(None, None), None, None, WORST)


def test_the_weakest_slot_comes_first_with_what_it_lacks():
    head, rest = advise(SCHEMA, REPORT, "the dev split", 500).split("  address: 0.50 of 20 right")
    address, size = rest.split("  size: 0.80 of 10 right")
    assert "0.800 over 50 turns, measured on the dev split" in head
    assert "unlisted values" in address and "`names`" in address and "`questions`" not in address
    assert "`synonyms`" in size and "(size); it has 1" in size and "`names`" not in size
    assert "'a huge one' gave nothing, not large" in size
    assert size.endswith("Not measured, as no turn sets them: time.")
    assert "count" not in rest


def test_a_synthetic_score_comes_with_a_warning():
    text = advise(SCHEMA, REPORT, "synthetic dialogues", 0)
    assert "measured on synthetic dialogues" in text and "Expect less" in text and "no real dialogues" in text
    assert "a huge one" not in text
