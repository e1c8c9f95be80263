from collections import Counter

import pytest

from slotstream.schema import Schema
from slotstream.turn import Hypothesis, Turn
from slotstream_training.corpora import open_corpus
from slotstream_training.corpora.repair import repair_labels
from slotstream_training.dialogues import Dialogue, LabelledTurn
from tests.training.layouts import write_multiwoz

THAI, NORTH = {"restaurant-food": "thai"}, {"hotel-area": "north"}
LOTUS = THAI | {"restaurant-name": "lotus pond"}
WANTS_THAI = ("", "I want thai food.", THAI, THAI)
WANTS_ROOM = ("", "I need a place to stay in the north.", NORTH, NORTH)

# Under each repair: dialogues whose turns are (system, user, the corpus' labels, the right ones).
CASES = {
    "swap_misplaced": [
        [("", "A train to arrive by 17:15.", {"train-leaveat": "17:15"}, {"train-arriveby": "17:15"})],
    ],
    "drop_unsaid": [
        [("", "A train on Tuesday.", {"train-day": "thursday"}, {"train-day": "tuesday"})],
        [("", "I want thai food.", THAI | {"restaurant-area": "centre"}, THAI)],
    ],
    "drop_system_values": [
        [
            WANTS_THAI,
            ("Lotus Pond is in the north.", "Its address?", LOTUS | {"restaurant-area": "north"}, LOTUS),
        ],
    ],
    "drop_generic_hotel": [[("", "I need a hotel in the north.", NORTH | {"hotel-type": "hotel"}, NORTH)]],
    "drop_unasked_dontcare": [[("", "I want thai food.", THAI | {"hotel-parking": "dontcare"}, THAI)]],
    "keep_vanished": [[WANTS_THAI, ("We have several.", "Thanks, goodbye.", {}, THAI)]],
    "add_late": [[("", "I want thai food.", {}, THAI), ("Sure.", "Go on.", THAI, THAI)]],
    "add_stated": [[WANTS_THAI, ("There is none.", "Greek food then.", THAI, {"restaurant-food": "greek"})]],
    "add_no_preference": [
        [WANTS_THAI, ("Which area?", "I don't mind.", THAI, THAI | {"restaurant-area": "dontcare"})],
    ],
    "add_chosen_venues": [
        [WANTS_THAI, ("How about Lotus Pond?", "Sounds good.", THAI, LOTUS)],
        [
            WANTS_THAI,
            ("Try Lotus Pond.", "What is the phone number?", THAI, LOTUS),
            ("555.", "Bye", THAI, LOTUS),
        ],
    ],
    "add_booked_venues": [[WANTS_THAI, ("I have booked Lotus Pond for you.", "Thanks.", THAI, LOTUS)]],
}
HOTEL, ALONE = NORTH | {"hotel-type": "hotel"}, NORTH | {"hotel-bookpeople": "1"}
SAME_AREA = NORTH | {"restaurant-area": "north"}
ALREADY_RIGHT = [
    [WANTS_ROOM, ("A guesthouse or a hotel?", "A hotel.", HOTEL, HOTEL)],
    [WANTS_ROOM, ("For how many?", "Just me.", ALONE, ALONE)],
    [WANTS_ROOM, ("Anything else?", "A restaurant in the same area.", SAME_AREA, SAME_AREA)],
    [WANTS_ROOM, ("There is the Marlowe Hotel.", "Does it have free parking?", NORTH, NORTH)],
    [WANTS_THAI, ("How about Lotus Pond?", "Is there a different one?", THAI, THAI)],
    [WANTS_THAI, ("Shall I book Lotus Pond?", "No, I won't be booking.", THAI, THAI)],
    [WANTS_THAI, ("Lotus Pond or Olive Press?", "Sounds good.", THAI, THAI)],
    [("", "Anything but greek food.", {}, {})],
]


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    return open_corpus(write_multiwoz(tmp_path_factory.mktemp("multiwoz"))).schema


@pytest.mark.parametrize(
    ("repair", "turns"),
    [(repair, turns) for repair, cases in CASES.items() for turns in cases]
    + [(None, t) for t in ALREADY_RIGHT],
)
def test_each_kind_of_wrong_label_is_put_right_by_its_own_repair(schema, repair, turns):
    def dialogue(column):
        states = [{slot: (value,) for slot, value in turn[column].items()} for turn in turns]
        said = [Turn((Hypothesis(user),), system) for system, user, *_ in turns]
        return Dialogue("d", tuple(map(LabelledTurn, said, states)))

    tally, original = Counter(), dialogue(2)
    assert repair_labels([original], schema, tally) == [dialogue(3)]
    assert list(+tally) == ([repair] if repair else [])
    assert original == dialogue(2)


def test_other_domains_are_refused():
    with pytest.raises(ValueError, match="MultiWOZ"):
        repair_labels([], Schema(slots={"size": {"values": ["big"]}}))
