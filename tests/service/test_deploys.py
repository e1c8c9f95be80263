"""New models and an operator's values, under live sessions."""

import pytest

from slotstream import Client, Tracker, errors
from slotstream.schema import Schema
from tests.bundles import untrained_bundle
from tests.servers import Server

OTHER_SLOTS = Schema.model_validate({"slots": {"food": {"values": ["pizza"]}, "seats": {"type": "number"}}})


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for seed, name in enumerate(("restaurant", "other")):
        untrained_bundle(folder / name, OTHER_SLOTS, width=8, seed=seed)
    return folder


def test_slot_values_survive_old_and_new_replicas_side_by_side(
    replicas, redis_server, models, tmp_path, session
):
    with Server(tmp_path, redis_url=redis_server.url, models=models) as deployed:
        old, new = Client(replicas[0].url, timeout=60), Client(deployed.url, timeout=60)
        old.start(session, values={"area": ["riverside"]})
        state = old.turn(session, "cheap thai food in the north please").state
        assert state == {"food": "thai", "pricerange": "cheap", "area": "north"}
        assert new.turn(session, "hello").state == state
        state = new.update(session, state={"seats": "4"}).state
        for client in (old, new, old, new):
            assert client.turn(session, "hello").state == state
        assert new.update(session, state={"area": None}).changed == ["area"]
        assert old.turn(session, "i want indian food").state == {
            "food": "indian",
            "pricerange": "cheap",
            "seats": "4",
        }


def test_a_session_keeps_its_model(models, tmp_path):
    tracker = Tracker(models=models, data_dir=tmp_path, device="cpu")
    tracker.start("a", model="other", state={"seats": "2"})
    assert tracker.turn("a", "hello").model == "other"
    with pytest.raises(errors.ModelMismatch, match="'other'"):
        tracker.turn("a", "hello", model="restaurant")

    without_it = Tracker(data_dir=tmp_path, device="cpu")
    assert without_it.get("a").state == {"seats": "2"}
    with pytest.raises(errors.UnknownModel, match="'other'"):
        without_it.turn("a", "hello")
    assert tracker.start("a").model == "other"
    assert tracker.start("a", model="restaurant").model == "restaurant"
    assert Tracker(models / "other", device="cpu").turn("a", "hello").model == "other"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "values.yaml",
            "\ufeffrestaurant:\r\n  food:\r\n    uyghur: [uighur]\r\n    no:\r\n  area: [riverside]\r\n",
        ),
        ("values.yml", "restaurant: {food: {uyghur: uighur}, area: [riverside]}"),
        ("values.json", '{"restaurant": {"food": {"uyghur": ["uighur"]}, "area": ["riverside"]}}'),
    ],
    ids=["yaml", "one synonym", "json"],
)
def test_an_operators_values_reach_live_sessions_without_retraining(tmp_path, name, text):
    Tracker(data_dir=tmp_path, device="cpu").turn("a", "something cheap")
    (tmp_path / name).write_bytes(text.encode())
    tracker = Tracker(data_dir=tmp_path, values_file=tmp_path / name, device="cpu")
    assert tracker.turn("a", "i want uighur food").state == {"pricerange": "cheap", "food": "uyghur"}
    assert tracker.update("a", state={"area": "riverside"}).state["area"] == "riverside"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nresturant:\n  food: [a]", "line 2: There is no model 'resturant'"),
        ("restaurant:\n  colour: [red]", "line 1: .*no slot 'colour'"),
        ("restaurant:\n  area: [a]\n  food: uyghur", "line 3: `restaurant.food`"),
        ("food: [uyghur]", "line 1: .*model: {slot: "),
    ],
)
def test_a_mistake_in_the_values_file_names_its_line(tmp_path, text, cause):
    (tmp_path / "values.yaml").write_text(text)
    with pytest.raises(errors.InvalidFile, match=f"values.yaml, {cause}"):
        Tracker(values_file=tmp_path / "values.yaml", device="cpu")


def test_spaces_around_an_added_value_are_not_part_of_it(tmp_path):
    (tmp_path / "values.json").write_text('{"restaurant": {"food": [" uyghur "]}}')
    tracker = Tracker(values_file=tmp_path / "values.json", device="cpu")
    assert tracker.turn("a", "i want uyghur food").state == {"food": "uyghur"}
