import itertools
import json
import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotstream.bundle import open_bundle
from slotstream.errors import InvalidInput
from slotstream.inference.engine import Engine
from slotstream.turn import Hypothesis
from slotstream_training.commands.evaluate import main
from slotstream_training.corpora import open_corpus
from slotstream_training.evaluation import evaluate
from slotstream_training.evaluation.focus import score_focus
from slotstream_training.evaluation.outcomes import with_input
from slotstream_training.evaluation.scores import score
from slotstream_training.evaluation.spelling import agrees, same_value
from tests.training.beliefs import outcomes
from tests.training.layouts import real_corpus, write_dstc, write_own

FOOD = {"slots": {"food": {"values": ["thai", "indian"]}, "area": {"values": ["north"]}}}


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("The Saint John's Theater", "st johns theatre", True),
        ("rose b & b", "rose bed & breakfast", False),
        ("rose b and b", "Rose Bed & Breakfast", True),
        ("guest house", "guesthouse", True),
        ("24:05", "0:05", True),
        ("two", "2", True),
        ("do not care", "es ist egal", True),
        ("dontcare", "", False),
        ("-5", "5", False),
        ("1.5", "15", False),
        ("free", "yes", False),
    ],
)
def test_spellings_of_one_value(a, b, same):
    assert same_value("slot", a, b) == same


def test_a_state_agrees_with_any_accepted_value_and_no_extra_slot():
    gold = {"hotel-parking": ("free",), "day": ("monday", "friday")}
    assert agrees({"hotel-parking": "yes", "day": "friday"}, gold)
    assert not agrees({"hotel-parking": "yes"}, gold)
    assert not agrees({"hotel-parking": "yes", "day": "friday", "area": "dontcare"}, gold)


def test_every_figure_of_a_small_dialogue():
    thai, north = {"food": {"thai": 0.8, "": 0.2}}, {"area": {"north": 0.6, "": 0.4}}
    report = score(
        outcomes(
            ({"food": "thai"}, thai),
            ({"food": "thai|lao"}, thai | north),
            ({"food": "greek"}, thai | north),
            ({"food": "dontcare"}, {"food": {"dontcare": 1.0}}),
        )
    )
    assert (report.right, report.turns, report.joint) == (2, 4, 0.5)
    assert report.joint_on_change == pytest.approx(2 / 3)
    assert (report.slots["food"].accuracy, report.slots["food"].changes, report.slots["area"].accuracy) == (
        0.75,
        3,
        0.5,
    )
    assert {kind: (f.precision, f.recall) for kind, f in report.updates.items()} == {
        "set": (0.5, 1.0),
        "change": (None, 0.0),
        "clear": (0.0, None),
        "dontcare": (1.0, 1.0),
    }
    assert report.calibration.slots == pytest.approx((abs(3 * 0.8 - 2) + 2 * 0.6) / 6)
    assert [(e.slot, e.turn, e.lasts, e.predicted) for e in report.worst] == [
        ("area", 2, 2, "north"),
        ("food", 3, 1, "thai"),
    ]
    assert report.requested is None and report.method is None


@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from(["a", "b", ""])), min_size=1, max_size=4
    )
)
def test_l2_equals_the_sum_over_every_joint_state(slots):
    beliefs = [{"a": p, "b": (1 - p) * q, "": (1 - p) * (1 - q)} for p, q, _ in slots]
    truth = tuple(label for *_, label in slots)
    expected = sum(
        ((state == truth) - math.prod(belief[value] for belief, value in zip(beliefs, state, strict=True)))
        ** 2
        for state in itertools.product(["a", "b", ""], repeat=len(slots))
    )
    turn = (
        {str(n): label for n, label in enumerate(truth) if label},
        {str(n): b for n, b in enumerate(beliefs)},
    )
    assert score(outcomes(turn)).l2 == pytest.approx(expected, abs=1e-9)


def test_featured_metrics_count_only_scheduled_items(tmp_path):
    found = score_focus(write_dstc(tmp_path))
    assert (found["goals"].accuracy, found["goals"].count) == (1.0, 3)
    assert found["goals"].l2 == pytest.approx(2 * 0.4**2)
    # The phone number once, since it is then answered, and the misheard address twice.
    assert (found["requested"].accuracy, found["requested"].count) == (1.0, 3)
    assert found["requested"].l2 == pytest.approx(2 * 0.2**2)
    assert found["method"].count == 3


def test_the_focus_baseline_gets_its_official_scores():
    found = score_focus(real_corpus("dstc2"))
    assert {name: (round(f.accuracy, 7), round(f.l2, 7), f.count) for name, f in found.items()} == {
        "goals": (0.7192693, 0.4639345, 9689),
        "requested": (0.8786248, 0.2056616, 5759),
        "method": (0.8669951, 0.2102856, 9744),
    }


def test_the_input_can_be_narrowed(tmp_path):
    calls = open_corpus(write_dstc(tmp_path)).read("test")

    def second(**options):
        return with_input(calls, **options)[0].turns[1].turn

    assert second(one_best=True).user == (Hypothesis("tie food", 1.0),)
    assert second(transcripts=True).user == (Hypothesis("thai food"),)
    assert second(no_system=True) == second()._replace(system="", system_acts=())


def test_a_backends_edits_reach_the_model(tmp_path):
    turn = {"user": "hello", "state": {"food": "martian"}, "edits": {"food": "martian"}}
    dialogues = [
        {"values": {"food": ["martian"]}, "turns": [turn]},
        {"turns": [{"user": "hello", "state": {}}]},
    ]
    report = evaluate(
        Engine(open_bundle("restaurant")), open_corpus(write_own(tmp_path, FOOD, dev=dialogues)).read("dev")
    )
    assert (report.right, report.updates["set"].count) == (2, 0)


def test_the_command_scores_the_split_that_exists_without_torch(tmp_path):
    turns = [
        {"user": "thai food please", "state": {"food": "thai"}},
        {"user": "thanks", "state": {"food": "indian"}},
    ]
    write_own(tmp_path, FOOD, dev=[{"id": "a", "turns": turns}])
    program = "import sys; sys.modules['torch'] = None; from slotstream.cli import main; main()"
    command = [sys.executable, "-c", program, "evaluate", "restaurant", str(tmp_path), "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (report["split"], report["joint"], report["without_energy"]["joint"]) == ("dev", 0.5, 0.5)
    assert [(e["turn"], e["expected"], e["predicted"]) for e in report["worst"]] == [(2, ["indian"], "thai")]


def test_the_command_writes_the_challenges_tracker_output(tmp_path, capsys):
    main(
        [
            "restaurant",
            str(write_dstc(tmp_path)),
            "--transcripts",
            "--tracker-output",
            str(tmp_path / "out.json"),
        ]
    )
    assert "featured metrics" in capsys.readouterr().out
    output = json.loads((tmp_path / "out.json").read_text())
    [session] = output["sessions"]
    assert (output["dataset"], session["session-id"], len(session["turns"])) == ("dstc2_test", "call-1", 4)
    food = session["turns"][1]["goal-labels"]["food"]
    assert 0.5 < food["thai"] <= sum(food.values()) <= 1 and "" not in food


@pytest.mark.parametrize(
    ("schema", "options", "message"),
    [
        ({"slots": {"size": {"values": ["big"]}}}, [], "choose a model trained for this data"),
        (FOOD, ["--split", "test"], "has no test dialogues"),
        (FOOD, ["--transcripts"], "no transcripts"),
        (FOOD, ["--tracker-output", "out.json"], "is for DSTC2 and DSTC3"),
    ],
)
def test_the_command_refuses_what_it_cannot_score(tmp_path, schema, options, message):
    write_own(tmp_path, schema, dev=[{"turns": [{"user": "hi", "state": {}}]}])
    with pytest.raises(InvalidInput, match=message):
        main(["restaurant", str(tmp_path), *options])
