"""Each way in must resolve dates against the same clock."""

import json
from datetime import UTC, datetime

import pytest
import torch

from slotstream import Client, Tracker, clock
from slotstream.bundle import SHIPPED, open_bundle
from slotstream.cli import main
from slotstream.errors import InvalidInput, UnknownValue
from slotstream.inference.engine import Engine
from slotstream.schema import Schema, Slot
from slotstream_training.corpora import open_corpus
from slotstream_training.evaluation.outcomes import run
from slotstream_training.export import export
from tests.bundles import VOCABULARY, untrained_network
from tests.servers import Server
from tests.training.layouts import write_own

STAY = Schema(slots={"check_in": Slot(type="date"), "check_out": Slot(type="date", after="check_in")})
LATE = "2027-03-01T23:30:00Z"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Each slot takes any date that is mentioned."""
    network, featuriser = untrained_network(STAY)
    scorer, folder = network.scorer, tmp_path_factory.mktemp("models") / "stay"
    query = sum(scorer.parts[:4])
    with torch.no_grad():
        for layer in scorer.heads, scorer.head_biases, network.reader.key:
            layer.weight.zero_()
        scorer.head_biases.bias.zero_()
        network.reader.key.bias.fill_(1)
        scorer.head_biases.bias[sum(scorer.parts[:2])] = 15
        scorer.head_biases.bias[query] = 30
    export(network, STAY, featuriser, VOCABULARY, SHIPPED / "english.npz", folder, {})
    return folder


@pytest.fixture(scope="module", params=["in process", "over HTTP"])
def tracker(request, model, tmp_path_factory):
    if request.param == "in process":
        with Tracker(models=model.parent) as local:
            yield local
    else:
        with (
            Server(tmp_path_factory.mktemp("server"), models=model.parent) as server,
            Client(server.url) as client,
        ):
            yield client


@pytest.mark.parametrize(
    ("fields", "tomorrow"),
    [
        ({"reference_time": LATE}, "2027-03-02"),
        ({"reference_time": LATE, "timezone": "asia/tokyo"}, "2027-03-03"),
        ({"reference_time": "2027-03-01T23:30:00-05:00"}, "2027-03-02"),
        ({"reference_time": "2027-03-01", "timezone": "America/Denver"}, "2027-03-02"),
        ({"reference_time": datetime(2027, 3, 1, 2, tzinfo=UTC), "timezone": "America/Denver"}, "2027-03-01"),
    ],
)
def test_every_call_uses_the_sessions_clock(tracker, session, fields, tomorrow):
    tracker.start(session, model="stay", **fields)
    tracker.turn(session, "hello")
    tracker.undo(session)
    [dialogue] = tracker.track([{"turns": [{"user": "tomorrow"}], **fields}], model="stay")
    with tracker.stream(session) as stream:
        replies = (
            dialogue.turns[0],
            tracker.preview(session, "tomorrow"),
            stream.partial("tomorrow"),
            stream.commit(),
        )
    assert [reply.state["check_in"] for reply in replies] == [tomorrow] * 4


def test_check_out_counts_from_the_check_in(tracker, session):
    tracker.start(session, model="stay", reference_time=LATE, state={"check_in": "2027-06-28"})
    assert tracker.turn(session, "the 2nd").state["check_out"] == "2027-07-02"


def test_a_file_of_dialogues_does_so_too(model, tmp_path, capfd):
    line = {
        "reference_time": LATE,
        "timezone": "Asia/Tokyo",
        "turns": [{"user": "tomorrow"}, {"user": "2 days later"}],
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(line))
    main(["track", str(tmp_path / "a.jsonl"), "--model", str(model)])
    turns = json.loads(capfd.readouterr().out)["turns"]
    assert [turn["state"]["check_out"] for turn in turns] == ["2027-03-03", "2027-03-05"]


def test_the_servers_clock_moves_on_but_a_repeated_turn_does_not(model, monkeypatch):
    class Clock(datetime):
        moment = datetime.fromisoformat(LATE)

        @classmethod
        def now(cls, zone):
            return cls.moment.astimezone(zone)

    monkeypatch.setattr(clock, "datetime", Clock)
    with Tracker(model) as tracker:
        tracker.start("tokyo", timezone="Asia/Tokyo")
        assert tracker.turn("tokyo", "tomorrow").state["check_in"] == "2027-03-03"
        first = tracker.turn("a", "tomorrow", turn_id="1")
        assert first.state["check_in"] == "2027-03-02"
        Clock.moment = datetime(2027, 3, 2, 0, 1, tzinfo=UTC)
        assert tracker.turn("a", "tomorrow", turn_id="1") == first
        assert tracker.turn("a", "tomorrow", turn_id="2").state["check_in"] == "2027-03-03"


@pytest.mark.parametrize("text", ["tomorrow", "03/04/2027", "2027-02-30", "20270303", "2027-3-3"])
def test_a_backend_sets_real_iso_dates_only(tracker, session, text):
    tracker.start(session, model="stay", state={"check_in": "2028-02-29", "check_out": "dontcare"})
    with pytest.raises(UnknownValue, match="YYYY-MM-DD"):
        tracker.update(session, state={"check_in": text})
    assert tracker.get(session).state == {"check_in": "2028-02-29", "check_out": "dontcare"}


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("timezone", "Mars/Olympus"),
        ("timezone", "Europe"),
        ("reference_time", "noon"),
        ("reference_time", "0001-01-01"),
    ],
)
def test_a_bad_clock_is_named(tracker, session, field, text):
    with pytest.raises(InvalidInput, match=f"`{field}`: expected an I"):
        tracker.start(session, **{field: text})


def test_evaluation_counts_from_the_models_own_dates_and_not_from_the_labels(model, tmp_path):
    turns = [{"user": user, "state": {"check_in": "2027-09-09"}} for user in ("June 8", "make it the 7th")]
    write_own(tmp_path, STAY.model_dump(), dev=[{"reference_time": LATE, "turns": turns}])
    outcomes = run(Engine(open_bundle(model)), open_corpus(tmp_path).read("dev"))
    assert [outcome.after.state()["check_in"] for outcome in outcomes] == ["2027-06-08", "2027-06-07"]
